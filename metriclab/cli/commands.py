"""What each command does, once its arguments are parsed."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from metriclab.data.dataset import Dataset
from metriclab.data.joining import is_placeholder, join
from metriclab.data.writing import table_bytes, write_atomically
from metriclab.errors import InputError
from metriclab.evaluation import api
from metriclab.evaluation.results import Results
from metriclab.model.embedding import embedding_table
from metriclab.model.file import load_model, save_model
from metriclab.model.predictions import expectation
from metriclab.model.recipe import PLANS
from metriclab.phrases import counted
from metriclab.reading.files import files_read
from metriclab.reading.load import load
from metriclab.reading.options import reading_options


def run(args: Namespace) -> None:
    model_path, known_paths = getattr(args, "model", None), getattr(args, "known", None) or []
    if "out" in args:
        _check_destination(Path(args.out), [*args.paths, *known_paths, *filter(None, [model_path])])
    options = reading_options(args)
    args.fitted = model_path and load_model(model_path)
    if args.fitted:
        options["like"] = args.fitted.reading
    args.known = load(known_paths, **options) if known_paths else None
    data = load(args.paths, known=args.known, joined=False, **options)
    {"evaluate": evaluate, "predict": predict, "fit": fit, "transform": transform}[args.command](
        args, data
    )
    for note in data.notes:
        print(f"Note: {note}", file=sys.stderr)


def evaluate(args: Namespace, data: Dataset) -> None:
    extra: dict[str, Any] = {
        "n_labels": args.labels,
        "holdout": args.holdout,
        "groups": args.groups,
    }
    if args.rescal:
        extra["blocks"] = (*PLANS[args.preset].blocks, "rescal")
    with _training(args) as options:
        results = api.evaluate(data, args.method, n_jobs=args.jobs, **options, **extra)
    if all(result.error for result in results):
        raise InputError(results[0].error)
    for result in results:
        if result.error:
            print(f"{result.method}: {result.error}", file=sys.stderr)
    scored = Results(result for result in results if not result.error)
    if args.json:
        print(json.dumps([result.record() for result in scored], indent=2))
    how = f"Scored on {scored[0].scored}: {scored[0].extent}. ± is the standard deviation."
    print(f"{scored}\n{how}", file=sys.stderr if args.json else sys.stdout)


def predict(args: Namespace, data: Dataset) -> None:
    if args.fitted:
        if args.method or args.target or args.no_tune or args.seed or args.preset != "auto":
            raise InputError("A saved model is already trained. Leave out the training options.")
        table = args.fitted.predict(data, args.known, k=args.k)
    else:
        with _training(args) as options:
            if args.known is None:
                table = api.predict(data, args.method, **options)
            else:
                table = api.fit(join(args.known, data), args.method, **options).predict(
                    data, args.known
                )
    trust = f" {expectation(table)}" if len(table) else ""
    _write(args, table, "prediction", trust)


def fit(args: Namespace, data: Dataset) -> None:
    with _training(args) as options:
        model = api.fit(data, args.method, **options)
    save_model(model, args.out)
    print(f"{model}\nWrote the model to {args.out}.", file=sys.stderr)


def transform(args: Namespace, data: Dataset) -> None:
    table = embedding_table(data, args.fitted.transform(data, args.known))
    _write(args, table if args.known is None else table[~is_placeholder(data)], "embedded row")


def _write(args: Namespace, table: pd.DataFrame, noun: str, remark: str = "") -> None:
    write_atomically(args.out, table_bytes(table, Path(args.out).suffix))
    print(f"Wrote {counted(len(table), noun)} to {args.out}.{remark}", file=sys.stderr)


def _check_destination(out: Path, inputs: list[str]) -> None:
    """Fail before the work, and never write over what is being read."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Name a file in a folder that exists.")
    read = (file for path in inputs for file in files_read(path))
    if out.exists() and any(file.exists() and file.samefile(out) for file in read):
        raise InputError(f"{out} is one of the inputs. Give --out a name outside the data.")


@contextmanager
def _training(args: Namespace) -> Iterator[dict[str, Any]]:
    """The keywords that every experiment takes. Progress shows only on a terminal."""
    layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
    with tqdm(total=1.0, desc=args.command, bar_format=layout, disable=None, leave=False) as bar:
        yield {
            "preset": args.preset,
            "tune": False if args.no_tune else None,
            "target": args.target,
            "seed": args.seed,
            "k": args.k,
            "progress": lambda done: bar.update(done - bar.n),
        }
