"""The accuracy that `predict` states beside the one it gets, and how true its confidence is."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import metriclab
from benchmarks.harness import load, print_table
from metriclab.data.labels import hide
from metriclab.model.holdout import Holdout
from metriclab.neighbours.calibration import reliability

SITUATIONS = ("random blanks", "new groups", "new rows")


def with_blanks(data, situation: str, draw: int):
    """The data with a fifth of its labels blank, and those rows.

    Groups are those of the relation `artist` if there is one, else the communities of the relation
    with the most links. Only new rows lose their links.
    """
    rng, units = np.random.default_rng([draw, 7]), data.keys
    if situation == "new groups":
        useful = [name for name, relation in data.relations.items() if not relation.is_trivial]
        name = "artist" if "artist" in useful else max(useful, key=lambda n: data.relations[n].size)
        units = Holdout((name,)).units(data.relations, data.keys, data.keys)
    distinct = np.unique(units)
    chosen = rng.choice(distinct, max(len(distinct) // 5, 1), replace=False)
    rows = np.flatnonzero(np.isin(units, chosen) & (data.codes >= 0))
    severed = tuple(data.relations) if situation == "new rows" else ()
    relations = Holdout(severed=severed).hide_links(data.relations, rows)
    return replace(data, codes=hide(data.codes, rows), relations=relations), rows


def measure(folder: Path, name: str, situation: str, draws: int, tune: bool) -> list[str]:
    data, figures, confidence, right = load(folder, name), [], [], []
    for draw in range(draws):
        blanked, rows = with_blanks(data, situation, draw)
        if len(np.unique(blanked.codes[blanked.codes >= 0])) < 2:
            continue
        truth = dict(zip(data.ids[rows], data.labels[rows], strict=True))
        ours = metriclab.predict(blanked, tune=tune)
        plain = metriclab.predict(replace(blanked, relations={}), "euclidean")
        ours, plain = (table[table["id"].isin(truth)] for table in (ours, plain))
        is_right = [
            (table["label"] == table["id"].map(truth)).to_numpy() for table in (ours, plain)
        ]
        largest = np.bincount(blanked.codes[blanked.codes >= 0]).argmax()
        majority = np.mean(data.codes[rows] == largest)
        figures.append([ours.attrs["accuracy"] or np.nan, *np.mean(is_right, axis=1), majority])
        confidence += ours["confidence"].tolist()
        right += is_right[0].tolist()
    if not figures:
        return [name, situation, *["one group"] * 6]
    curve = np.array(reliability(np.array(confidence), np.array(right)))
    shown = [*np.nanmean(figures, axis=0), np.abs(curve[:, 0] - curve[:, 1]).max()]
    return [name, situation, *(f"{100 * value:.1f}" for value in shown), f"{len(right):,}"]


def main(folder: Path, sets: list[str] | None = None, draws: int = 5, tune: bool = True) -> None:
    names = sets or sorted(path.name for path in folder.iterdir() if path.is_dir())
    names = [name for name in names if getattr(load(folder, name), "relations", None)]
    cases = [(name, situation) for name in names for situation in SITUATIONS]
    rows = Parallel(-1, return_as="generator")(
        delayed(measure)(folder, *case, draws, tune) for case in cases
    )
    figures = ("Stated", "Real", "Features", "Majority", "Confidence, worst quartile", "Rows")
    print_table(rows, ("Set", "Blanks", *figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder for each benchmark data set")
    parser.add_argument("--sets", nargs="+", help="only these")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--no-tune", dest="tune", action="store_false")
    main(**vars(parser.parse_args()))
