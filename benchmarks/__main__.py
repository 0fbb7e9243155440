"""Every benchmark in docs/benchmarks.md."""

from itertools import chain

from benchmarks import (
    accuracy,
    classroom,
    features,
    forest,
    live,
    loading,
    mrml_paper,
    peers,
    scale,
    solver,
    tml_paper,
    transfer,
)
from benchmarks.harness import data_folder, print_table

folder = data_folder(__doc__)
# Scale goes first, while this process is small: a child's peak memory starts at its parent's.
timings = [scale.measure(folder), solver.measure(folder), loading.measure(), live.measure(folder)]
print_table(chain(*timings, classroom.measure()))
features.main()
peers.main()
for experiment in (accuracy, transfer, forest, mrml_paper, tml_paper):
    experiment.main(folder)
