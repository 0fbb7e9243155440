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
    projections,
    review,
    scale,
    solver,
    tml_paper,
    transfer,
    trust,
)
from benchmarks.harness import data_folder, print_table

folder = data_folder(__doc__)
# Scale goes first, while this process is small: a child's peak memory starts at its parent's.
timings = [scale.measure(folder), solver.measure(folder), loading.measure(), live.measure(folder)]
print_table(chain(*timings, projections.measure(), classroom.measure()))
features.main()
peers.main()
for experiment in (accuracy, transfer, forest, trust, review, mrml_paper, tml_paper):
    experiment.main(folder)
