"""Every benchmark in docs/benchmarks.md."""

from itertools import chain

from benchmarks import (
    accuracy,
    classroom,
    live,
    loading,
    mrml_paper,
    peers,
    scale,
    solver,
    tml_paper,
)
from benchmarks.harness import data_folder, print_table

folder = data_folder(__doc__)
# Scale goes first, while this process is small: a child's peak memory starts at its parent's.
timings = [scale.measure(folder), solver.measure(folder), live.measure(folder), classroom.measure()]
print_table(chain(*timings))
print_table(chain(loading.measure(), peers.measure()))
for experiment in (accuracy, mrml_paper, tml_paper):
    experiment.main(folder)
