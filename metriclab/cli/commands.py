"""What each command does, once its arguments are parsed."""

import json
import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from metriclab.cli.inputs import Inputs
from metriclab.data.joining import is_placeholder, join
from metriclab.data.judgements import corrected_table
from metriclab.data.writing import table_bytes, write_atomically
from metriclab.errors import InputError
from metriclab.evaluation import api
from metriclab.evaluation.results import Results
from metriclab.evaluation.suggestions import reliability_of
from metriclab.explore.analysis import Analysis, save_analysis
from metriclab.model.embedding import embedding_table
from metriclab.model.file import save_model
from metriclab.model.predictions import expectation
from metriclab.phrases import counted


def run(args: Namespace) -> None:
    given = Inputs(args)
    commands = evaluate, predict, fit, transform, similar, links, review, save
    {command.__name__: command for command in commands}[args.command](args, given)
    for note in given.data.notes:
        print(f"Note: {note}", file=sys.stderr)


def evaluate(args: Namespace, given: Inputs) -> None:
    with given.training(args.method, scores=True) as options:
        results = api.evaluate(given.data, args.method, n_jobs=args.jobs, **options)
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


def predict(args: Namespace, given: Inputs) -> None:
    if given.model:
        table = given.model.predict(given.data, given.known, k=args.k)
    else:
        with given.training([args.method]) as options:
            if given.known is None:
                table = api.predict(given.data, args.method, **options)
            else:
                model = api.fit(join(given.known, given.data), args.method, **options)
                table = model.predict(given.data, given.known)
    _write(args, table, "prediction", f" {expectation(table)}" if len(table) else "")


def fit(args: Namespace, given: Inputs) -> None:
    with given.training([args.method]) as options:
        model = api.fit(given.data, args.method, **options)
    save_model(model, args.out)
    print(f"{model}\nWrote the model to {args.out}.", file=sys.stderr)


def transform(args: Namespace, given: Inputs) -> None:
    assert given.model
    table = embedding_table(given.data, given.model.transform(given.data, given.known))
    _write(args, table if given.known is None else table[~is_placeholder(given.data)], "row")


def similar(args: Namespace, given: Inputs) -> None:
    query = {"phrase" if args.phrase else "id": args.id}
    if not args.phrase:
        given.data.rows_of([args.id])  # a wrong id is named before the training
    if not (model := given.model):
        with given.training([args.method]) as options:
            options["tune"] = False
            model = api.fit(given.data, args.method, **options)
    _write(args, model.similar(given.data, k=args.count, **query), "row")


def links(args: Namespace, given: Inputs) -> None:
    table = api.suggest_links(given.data, args.id, args.relation, args.count, seed=args.seed or 0)
    _write(args, table, "link")
    print(reliability_of(table), file=sys.stderr)


def review(args: Namespace, given: Inputs) -> None:
    with given.training([args.method]) as options:
        del options["tune"], options["progress"]
        if args.corrected:
            _write(args, corrected_table(given.data, given.judgements), "row")
        elif args.next is not None:
            _write(args, api.label_next(given.data, args.next, args.method, **options), "row")
        else:
            table = api.review(given.data, args.method, **options)
            doubted = counted((table["label"] != table["suggested"]).sum(), "label")
            _write(args, table, "row", f" The first {doubted} lost their neighbours' vote.")


def save(args: Namespace, given: Inputs) -> None:
    title = ", ".join(Path(path).resolve().name for path in args.paths)
    earlier = given.analysis or Analysis(given.data, title=title)
    parts = earlier.settings, given.judgements, earlier.title, earlier.pages
    save_analysis(Analysis(given.data, *parts), args.out)
    print(f"Wrote the analysis to {args.out}. It contains the data.", file=sys.stderr)


def _write(args: Namespace, table: pd.DataFrame, noun: str, remark: str = "") -> None:
    if args.out is None:
        print(table.fillna("").to_string(index=False, float_format="{:.3f}".format))
        return
    write_atomically(args.out, table_bytes(table, Path(args.out).suffix))
    print(f"Wrote {counted(len(table), noun)} to {args.out}.{remark}", file=sys.stderr)
