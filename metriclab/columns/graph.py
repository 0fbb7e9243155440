"""The relations as operators that sum and average over neighbours."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats
from metriclab.data.relations import Links, Relation
from metriclab.threads import on_every_core

ROWS_AT_ONCE = 2**14
SMOOTHING_HOPS = 8
SMOOTHING_DECAY = 0.9


@dataclass(frozen=True, eq=False)
class Channel:
    """One relation, read in one direction."""

    relation: Relation  # in single precision; `matrix` holds every link to follow
    degrees: Floats  # the total weight of each entity's neighbours


class Graph:
    """One channel for each symmetric relation, two for each directed one, and their blend.

    In the blend a channel weighs the root of the entity's degree in it, so that one huge group
    does not drown a few close links.
    """

    def __init__(self, relations: Mapping[str, Relation], n_entities: int) -> None:
        ones = np.ones(n_entities, np.float32)
        self.channels = {
            title: Channel(oriented, oriented.sum_neighbours(ones))
            for name, relation in relations.items()
            for title, oriented in _orient(name, relation).items()
        }
        self.strength = sum((np.sqrt(c.degrees) for c in self.channels.values()), 0 * ones)
        links = sparse.csr_array((n_entities, n_entities), dtype=np.float32)
        groups, reading = [links[:, :0]], [links[:, :0]]
        for channel in self.channels.values():
            shares = (channel.degrees > 0) / np.maximum(
                np.sqrt(channel.degrees) * self.strength, 1e-9
            )
            scaled = sparse.diags_array(shares.astype(np.float32)) @ channel.relation.matrix
            if isinstance(channel.relation, Links):
                links = links + scaled
            else:
                groups.append(channel.relation.matrix)
                reading.append(scaled)
        self._to_groups = sparse.hstack(groups, format="csr").T
        from_groups = sparse.hstack(reading, format="csr")
        # An entity is not its own neighbour, though it is in its own groups.
        links = links - sparse.diags_array(from_groups.sum(axis=1))
        runs = [slice(start, start + ROWS_AT_ONCE) for start in range(0, n_entities, ROWS_AT_ONCE)]
        self._parts = [(rows, links[rows], from_groups[rows]) for rows in runs]

    def average(self, values: Floats) -> Floats:
        """For each entity the mean of `values` over all its neighbours; zero if it has none."""
        values = np.ascontiguousarray(values)
        sums = self._to_groups @ values
        means = np.empty(values.shape, sums.dtype)

        def fill(part: tuple[slice, sparse.csr_array, sparse.csr_array]) -> None:
            rows, links, from_groups = part
            means[rows] = links @ values + from_groups @ sums if sums.size else links @ values

        on_every_core(fill, self._parts)
        return means

    def smooth(self, values: Floats) -> Floats:
        """Σ_t 0.9ᵗ Pᵗ values from t = 0, where P averages over an entity and its neighbours.

        Each entity's values are first divided by the root of its degree, so that hubs do not
        colour everything.
        """
        own = 1 / (1 + self.strength[:, None] ** 2)
        hop = values * np.sqrt(own)
        total = hop.copy()
        for _ in range(SMOOTHING_HOPS):
            others = self.average(hop)
            others *= SMOOTHING_DECAY * (1 - own)
            hop *= SMOOTHING_DECAY * own
            hop += others
            total += hop
        return total


def _orient(name: str, relation: Relation) -> dict[str, Relation]:
    if not isinstance(relation, Links):
        return {name: type(relation)(relation.matrix.astype(np.float32))}
    # The mean weight becomes 1, so that the unit of the weights makes no difference.
    weights = relation.adjacency.data
    matrix = (relation.adjacency / (weights.mean() if len(weights) else 1)).astype(np.float32)
    if not relation.directed:
        return {name: Links(matrix, directed=True)}
    return {
        f"{name} (out)": Links(matrix, directed=True),
        f"{name} (in)": Links(matrix.T.tocsr(), directed=True),
    }
