"""The groups that relations make of the entities."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from metriclab.arrays import Ints
from metriclab.data.keys import lots, shared_keys
from metriclab.data.relations import Links, Relation

N_REGIONS = 40


def community_keys(relations: Sequence[Relation], keys: Ints, copies: Ints) -> Ints:
    """Equal for entities that the relations connect, directly or through others, and for
    `copies`. A part that holds most of the entities is cut into regions, each around one."""
    _, originals, original_of_row = np.unique(copies, return_index=True, return_inverse=True)
    n = width = len(keys)
    ends = [[np.arange(n), originals[original_of_row]]]
    for relation in relations:
        cells = relation.matrix.tocoo()
        is_links = isinstance(relation, Links)  # else each group is a node of its own
        ends.append([cells.row, cells.col + (0 if is_links else width)])
        width += 0 if is_links else cells.shape[1]
    first, second = np.hstack(ends).astype(np.int32)
    # Slightly uneven lengths leave no tie for the order of the rows to decide.
    jitter = np.pad(lots(keys, 0, "lengths") / 2.0**74, (0, width - n))
    graph = sparse.csr_array((np.ones(len(first)), (first, second)), (width, width)).tocoo()
    graph.data = 1 + jitter[graph.row] + jitter[graph.col]
    parts = connected_components(graph, directed=False)[1][:n]
    largest = np.flatnonzero(parts == np.bincount(parts).argmax())
    if len(largest) > n / 2:
        centres = largest[np.argsort(lots(keys[largest], 0, "centres"))[:N_REGIONS]]
        found = dijkstra(graph, False, centres, return_predecessors=True, min_only=True)
        parts[largest] = width + found[2][largest]
    return shared_keys(keys, parts)
