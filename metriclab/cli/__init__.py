"""The `metriclab` command. Parsing imports no scientific library, so `--help` is instant."""

import argparse
import io
import sys
from collections.abc import Sequence

from metriclab.errors import InputError
from metriclab.learners.registry import METHODS
from metriclab.reading.options import add_reading_options


def main(argv: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot take every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(arguments or ["app"])
    try:
        if args.command == "app":
            from metriclab.ui.server.launch import launch

            launch(args)
        else:
            from metriclab.cli.commands import run

            run(args)
    except InputError as error:
        print(f"metriclab: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="metriclab", description="Metric learning on relational data. Alone, it opens the app."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        if name == "transform":
            added.add_argument("model", metavar="MODEL.npz", help="a file that `fit` wrote")
        paths = "*" if name == "app" else "+"
        added.add_argument("paths", nargs=paths, metavar="PATH", help="a folder, files or analysis")
        add_reading_options(added)
        return added

    app = command("app", "Open the app, on the samples or on your data.")
    app.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free port")
    app.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; 0.0.0.0 serves other machines",
    )
    app.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name that visitors may reach the server by",
    )
    app.add_argument("--base-path", default="", metavar="P", help="the sub-path behind a proxy")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")

    evaluate = command("evaluate", "Print held-out kNN accuracy.")
    _add_training_options(evaluate, "append")
    evaluate.add_argument(
        "--labels", dest="n_labels", type=int, metavar="N", help="labels shown (tasks: 10%%)"
    )
    evaluate.add_argument(
        "--holdout",
        choices=("labels", "entities", "links"),
        help="hide the scored rows' labels, their links too, or some links (default: as blanks)",
    )
    evaluate.add_argument("--groups", metavar="RELATION", help="hold out whole groups of it")
    evaluate.add_argument("--rescal", action="store_true", help="add RESCAL factors as columns")
    evaluate.add_argument("--jobs", type=int, metavar="N", help="processes to run the folds in")
    evaluate.add_argument("--json", action="store_true", help="print JSON in place of a table")

    predict = command("predict", "Write id, label and confidence for every blank label.")
    fit = command("fit", "Learn from every known label, and save the model.")
    transform = command("transform", "Write the embedding of a data set under a saved model.")
    similar = command("similar", "List the rows that are most like one row, and why.")
    similar.add_argument("id", metavar="ID", help="the row's id")
    similar.add_argument("--phrase", action="store_true", help="take ID as words to look for")
    links = command("links", "Suggest links that the data lacks.")
    links.add_argument("--id", help="only links of this row")
    links.add_argument("--relation", help="only pairs that this relation does not join")
    links.add_argument("--seed", type=int, metavar="N", help="default: 0")
    review = command("review", "Rank the labels, the most probably wrong first.")
    other = review.add_mutually_exclusive_group()
    other.add_argument("--next", type=int, metavar="N", help="list N rows worth labelling instead")
    other.add_argument(
        "--corrected", action="store_true", help="write the table with --judgements' labels instead"
    )
    save = command("save", "Save the data and judgements as one analysis file, for the app.")
    save.add_argument("--judgements", metavar="FILE", help="a table of judged pairs and labels")

    for trainer in (predict, fit, similar, review):
        _add_training_options(trainer, "store")
    for user in (predict, similar):
        user.add_argument("--model", metavar="MODEL.npz", help="use this model, and train none")
    for user in (predict, transform):
        user.add_argument(
            "--known", action="append", metavar="PATH", help="earlier rows that PATH may link to"
        )
    for lister in (similar, links):
        lister.add_argument("--count", type=int, default=10, metavar="N", help="default: 10")
    for writer in (predict, fit, transform, similar, links, review, save):
        kinds = {fit: ".npz", save: ".metriclab"}.get(writer, ".csv, .xlsx or .parquet")
        writer.add_argument(
            "--out",
            required=writer not in (similar, links),
            metavar="FILE",
            help=f"the {kinds} to write",
        )
    return parser


def _add_training_options(parser: argparse.ArgumentParser, method_action: str) -> None:
    parser.add_argument(
        "--method",
        action=method_action,
        choices=METHODS,
        metavar="M",
        help=f"{', '.join(METHODS)} (default: mrml, or tml for tasks)",
    )
    parser.add_argument(
        "--preset",
        choices=("auto", "paper"),
        help="auto (the default) adds context and tunes; paper is the method as published",
    )
    parser.add_argument("--no-tune", action="store_true", help="keep auto's fixed settings")
    parser.add_argument("--target", metavar="TASK", help="the target, for a data set of tasks")
    parser.add_argument("--k", type=int, metavar="N", help="voters (default: as the labels suit)")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    parser.add_argument("--judgements", metavar="FILE", help="a table of judged pairs and labels")
