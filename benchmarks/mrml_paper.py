"""Table 2 of the MRML paper: our accuracy and seconds a fit, with the published figures."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import metriclab
from benchmarks.harness import data_folder, load, print_table, seconds
from metriclab.context.rescal import rescal_factors

METHODS = ("itml", "lsml", "lfda", "spml", "mrml")
# Accuracy (none is given for SPML), seconds in the order of METHODS, and RESCAL's seconds.
PUBLISHED = {
    "elite": ((89.3, 90.8, 90.2, None, 91.2), (206.6, 4.13, 3.02, 24.19, 25.30), 2864),
    "mondial": ((61.3, 56.5, 59.5, None, 71.2), (1.89, 0.09, 0.01, 20.33, 21.52), 1.17),
    "movie": ((39.2, 38.5, 39.9, None, 40.8), (434.1, 0.96, 2.19, 14.93, 22.15), 832),
    "uw": ((70.2, 55.9, 90.6, None, 88.5), (44.4, 0.06, 0.01, 17.46, 16.80), 0.96),
    "mutagenesis": ((79.7, 70.6, 72.0, None, 86.2), (92.61, 3.19, 1.37, 34.70, 21.12), 96.14),
}


def rows(folder: Path) -> Iterator[list[str]]:
    for name, (accuracies, times, rescal_time) in PUBLISHED.items():
        data = load(folder, f"{name}_paper")
        results = metriclab.evaluate(data, METHODS[:3], "paper", blocks=("rescal",))
        euclidean, *relational = metriclab.evaluate(data, ["euclidean", *METHODS[3:]], "paper")
        results += relational
        ours = [
            "vanished" if r.error else f"{100 * r.accuracy:.1f} ± {100 * r.std:.1f}"
            for r in results
        ]
        beside = [
            f"{one} ({theirs})" if theirs else one
            for one, theirs in zip(ours, accuracies, strict=True)
        ]
        yield [name, "accuracy", f"{100 * euclidean.accuracy:.1f}", *beside, ""]
        rescal = seconds(
            partial(rescal_factors, data.relations, metriclab.RelationalContext().rank), 1
        )
        beside = [
            f"({theirs})" if r.error else f"{r.seconds:.3f} ({theirs})"
            for r, theirs in zip(results, times, strict=True)
        ]
        yield ["", "seconds", "", *beside, f"{rescal:.2f} ({rescal_time})"]


def main(folder: Path) -> None:
    print_table(rows(folder), ("Set", "", "Euclidean", *map(str.upper, METHODS), "RESCAL"))


if __name__ == "__main__":
    main(data_folder(__doc__))
