"""The files and settings that a command is given."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from metriclab.data.judgements import relabelled
from metriclab.errors import InputError
from metriclab.evaluation.api import SCORING_ONLY
from metriclab.evaluation.request import job_of
from metriclab.explore.analysis import is_analysis, load_analysis
from metriclab.model.file import load_model
from metriclab.model.recipe import PLANS
from metriclab.reading.files import files_read
from metriclab.reading.judgements import read_judgements
from metriclab.reading.load import load
from metriclab.reading.options import reading_options

_TRAINING = ("method", "preset", "no_tune", "target", "seed", "judgements")
_SETTINGS = ("preset", "target", "seed", "k", "n_labels", "holdout", "groups")


class Inputs:
    def __init__(self, args: Namespace) -> None:
        self._args = named = {
            name: value for name, value in vars(args).items() if value is not None
        }
        if "out" in named:
            files = [named[name] for name in ("model", "judgements") if name in named]
            _check_destination(Path(args.out), [*args.paths, *named.get("known", ()), *files])
        self.model = load_model(args.model) if "model" in named else None
        if self.model and any(named.get(name) for name in _TRAINING):
            raise InputError("A saved model is already trained. Leave out the training options.")
        options = reading_options(args)
        if self.model:
            options["like"] = self.model.reading
        self.known = None
        if len(known := named.get("known", ())) == 1 and is_analysis(known[0]):
            earlier = load_analysis(known[0])
            self.known = relabelled(earlier.data, earlier.judgements)
        elif known:
            self.known = load(known, **options)
        self.analysis = load_analysis(args.paths[0]) if is_analysis(args.paths[0]) else None
        if self.analysis and (len(args.paths) > 1 or reading_options(args)):
            raise InputError("An analysis holds its data as it was read. Give that file alone.")
        if self.analysis:
            self.data, self.judgements = self.analysis.data, self.analysis.judgements
        else:
            self.data = load(args.paths, known=self.known, joined=False, **options)
            self.judgements = ()
        if "judgements" in named:
            self.judgements += read_judgements(args.judgements)
        if self.model:  # it is not trained again, but corrected labels still vote
            self.data = relabelled(self.data, self.judgements)

    @contextmanager
    def training(self, methods: list[Any] | None, scores: bool = False) -> Iterator[dict[str, Any]]:
        """The keywords that every experiment takes. Progress shows only on a terminal."""
        named, options = self._args, self._saved_settings(methods or [None], scores)
        options |= {name: named[name] for name in _SETTINGS if name in named}
        if named.get("rescal"):
            options["blocks"] = (*PLANS[options.get("preset", "auto")].blocks, "rescal")
        options["tune"] = False if named["no_tune"] or self.analysis else None
        options["judgements"] = self.judgements
        layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
        with tqdm(
            total=1.0, desc=named["command"], bar_format=layout, disable=None, leave=False
        ) as bar:
            yield options | {"progress": lambda done: bar.update(done - bar.n)}

    def _saved_settings(self, methods: list[Any], scores: bool) -> dict[str, Any]:
        """Those of an analysis that apply to these methods."""
        if not self.analysis:
            return {}
        job = job_of(self.data)
        usable = {name for method in methods for name in job.recipe(method).settings}
        usable |= job.settings.keys() - set(() if scores else SCORING_ONLY)
        return {name: value for name, value in self.analysis.settings.items() if name in usable}


def _check_destination(out: Path, inputs: list[str]) -> None:
    """Fail before the work, and never write over what is being read."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Name a file in a folder that exists.")
    read = (file for path in inputs for file in files_read(path))
    if out.exists() and any(file.exists() and file.samefile(out) for file in read):
        raise InputError(f"{out} is one of the inputs. Give --out a name outside the data.")
