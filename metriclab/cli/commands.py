"""What each command does, once its arguments are parsed."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from metriclab.data.dataset import Dataset, TaskData
from metriclab.data.writing import table_bytes, write_atomically
from metriclab.errors import InputError
from metriclab.evaluation import api
from metriclab.evaluation.results import Results
from metriclab.model.embedding import embedding_table
from metriclab.model.file import load_model, save_model
from metriclab.model.recipe import PLANS
from metriclab.reading.files import files_read
from metriclab.reading.load import load
from metriclab.reading.options import reading_options


def run(args: Namespace) -> None:
    if "out" in args:
        _check_destination(
            Path(args.out), [*args.paths, *([args.model] if "model" in args else [])]
        )
    options = reading_options(args)
    if args.command == "transform":
        args.fitted = load_model(args.model)
        # Left to guess, the reader could take a feature of an unlabelled file for its label.
        options["roles"] = args.fitted.roles | (options.get("roles") or {})
    data = load(args.paths, **options)
    {"evaluate": evaluate, "predict": predict, "fit": fit, "transform": transform}[args.command](
        args, data
    )
    for note in data.notes:
        print(f"Note: {note}", file=sys.stderr)


def evaluate(args: Namespace, data: Dataset) -> None:
    extra: dict[str, Any] = {}
    if args.labels is not None:
        _require_tasks(data, "--labels")
        extra["n_labels"] = args.labels
    if args.rescal:
        extra["blocks"] = (*PLANS[args.preset].blocks, "rescal")
    with _training(args, data) as options:
        results = api.evaluate(data, args.method, n_jobs=args.jobs, **options, **extra)
    if all(result.error for result in results):
        raise InputError(results[0].error)
    for result in results:
        if result.error:
            print(f"{result.method}: {result.error}", file=sys.stderr)
    scored = Results(result for result in results if not result.error)
    fields = ("method", "accuracy", "std", "seconds")
    records = [{field: getattr(result, field) for field in fields} for result in scored]
    print(json.dumps(records, indent=2) if args.json else _table(scored))


def predict(args: Namespace, data: Dataset) -> None:
    with _training(args, data) as options:
        table = api.predict(data, args.method, **options)
    write_atomically(args.out, table_bytes(table, Path(args.out).suffix))
    print(f"Wrote {len(table):,} predictions to {args.out}.", file=sys.stderr)


def fit(args: Namespace, data: Dataset) -> None:
    with _training(args, data) as options:
        save_model(api.fit(data, args.method, **options), args.out)
    print(f"Wrote the model to {args.out}.", file=sys.stderr)


def transform(args: Namespace, data: Dataset) -> None:
    table = embedding_table(data, args.fitted.transform(data))
    write_atomically(args.out, table_bytes(table, Path(args.out).suffix))
    print(f"Wrote the embedding of {len(data):,} rows to {args.out}.", file=sys.stderr)


def _check_destination(out: Path, inputs: list[str]) -> None:
    """Fail before the work, and never write over what is being read."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Name a file in a folder that exists.")
    read = (file for path in inputs for file in files_read(path))
    if out.exists() and any(file.exists() and file.samefile(out) for file in read):
        raise InputError(f"{out} is one of the inputs. Give --out a name outside the data.")


def _require_tasks(data: Dataset, option: str) -> None:
    if not isinstance(data, TaskData):
        raise InputError(f"{option} is for a data set of tasks, and this one has no task column.")


@contextmanager
def _training(args: Namespace, data: Dataset) -> Iterator[dict[str, Any]]:
    """The keywords that every experiment takes. Progress shows only on a terminal."""
    if args.target is not None:
        _require_tasks(data, "--target")
    layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
    with tqdm(total=1.0, desc=args.command, bar_format=layout, disable=None, leave=False) as bar:
        yield {
            "preset": args.preset,
            "tune": False if args.no_tune else None,
            "target": args.target,
            "seed": args.seed,
            "progress": lambda done: bar.update(done - bar.n),
        }


def _table(results: Results) -> str:
    splits, rows = len(results[0].splits), len(set(results[0].pooled("rows")))
    return (
        f"{results}\nMean ± standard deviation over {splits} splits; {rows:,} held-out rows scored."
    )
