"""Hiding links, and ranking them among the pairs that are not linked."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.data.keys import lots
from metriclab.data.relations import Links, Memberships, Relation
from metriclab.errors import InputError

N_SPLITS = 5
ONE_IN = 10  # links is hidden in each split
MAX_RANKED = 400  # a split
TOP = 10
CELLS_AT_ONCE = 2**22

Closeness = Callable[[Ints], Floats]  # of each of some rows to every row


class HiddenLinks(NamedTuple):
    left: dict[str, Relation]
    pairs: dict[str, Ints]  # rows of (source, target) to be ranked, by relation


def hide_links(relations: Mapping[str, Relation], keys: Ints, seed: int, split: int) -> HiddenLinks:
    """A pair of entities is hidden in both directions, and in every relation of links at once.
    Of a group, one membership is hidden, and its link to one other member is ranked."""
    left, pairs = dict(relations), {}
    for name, relation in relations.items():
        if relation.is_trivial:
            continue
        cells = relation.matrix.tocoo()
        if isinstance(relation, Links):
            is_hidden = lots(keys[cells.row] + keys[cells.col], seed, "links") % ONE_IN == split
            left[name], targets = relation.keeping(~is_hidden), cells.col
        else:
            group_keys = np.zeros(cells.shape[1], np.uint64)
            np.add.at(group_keys, cells.col, keys[cells.row])
            drawn = lots(keys[cells.row] ^ group_keys[cells.col], seed, "links")
            is_hidden = drawn % ONE_IN == split
            left[name] = relation.keeping(~is_hidden)
            targets = _fellow_members(cells.row, cells.col, drawn, is_hidden)
        found = np.column_stack([cells.row, targets])[is_hidden & (targets >= 0)]
        if not relation.directed and isinstance(relation, Links):
            is_turned = (keys[found[:, 0]] > keys[found[:, 1]])[:, None]
            found = np.unique(np.where(is_turned, found[:, ::-1], found), axis=0)
        if len(found):
            pairs[name] = found[~left[name].joins(found[:, 0], found[:, 1])]
    drawn_for = {
        name: lots(keys[p[:, 0]] + keys[p[:, 1]], seed, "ranked") for name, p in pairs.items()
    }
    if not sum(map(len, drawn_for.values())):
        raise InputError(f"There are too few links to hide one in {ONE_IN} and rank it.")
    last = np.sort(np.hstack(list(drawn_for.values())))[:MAX_RANKED][-1]
    return HiddenLinks(left, {name: p[drawn_for[name] <= last] for name, p in pairs.items()})


def rank(closeness: Closeness, hidden: HiddenLinks, whole: Mapping[str, Relation]) -> Floats:
    """For each hidden link: the share of its source's unrelated rows that its target beats, and
    whether the target is among the first ten of those. Ties count by their chances."""
    scores = []
    for name, pairs in hidden.pairs.items():
        step = max(CELLS_AT_ONCE // whole[name].n_entities, 1)
        for start in range(0, len(pairs), step):
            sources, targets = pairs[start : start + step].T
            close, places = closeness(sources), np.arange(len(sources))
            is_rival = related_to(whole[name], sources).toarray() == 0
            is_rival[places, sources] = False
            own = close[places, targets][:, None]
            is_tied = np.isclose(close, own, rtol=1e-9, atol=1e-9)
            ahead, tied = (
                (((close > own) & ~is_tied) & is_rival).sum(1),
                (is_tied & is_rival).sum(1),
            )
            beaten = 1 - (ahead + tied / 2) / np.maximum(is_rival.sum(axis=1), 1)
            scores.append(np.column_stack([beaten, np.clip((TOP - ahead) / (tied + 1), 0, 1)]))
    return np.vstack(scores)


def related_to(relation: Relation, sources: Ints) -> sparse.csr_array:
    """A row for each source, with an entry for each entity that it is related to."""
    if isinstance(relation, Memberships):
        return relation.matrix[sources] @ relation.matrix.T
    return relation.adjacency[sources]


def by_distance(points: Floats) -> Closeness:
    centred = (points - points.mean(axis=0)) / (points.std() or 1)
    lengths = np.vecdot(centred, centred)
    return lambda rows: 2 * centred[rows] @ centred.T - lengths


def by_common_neighbours(relations: Mapping[str, Relation]) -> Closeness:
    """Neighbours by any link in either direction count, and so do shared groups."""
    useful = [relation for relation in relations.values() if not relation.is_trivial]
    links = [r.matrix + r.matrix.T for r in useful if isinstance(r, Links)]
    parts = [r.matrix for r in useful if isinstance(r, Memberships)] + [sum(links)] * bool(links)
    if not parts:
        raise InputError("No link is left once some are hidden.")
    marks = (sparse.hstack(parts, format="csr") > 0).astype(np.float32)
    return lambda rows: (marks[rows] @ marks.T).toarray()


def _fellow_members(members: Ints, groups: Ints, drawn: Ints, is_hidden: Ints) -> Ints:
    """For each membership, one member of its group who stays in it, or −1."""
    order = np.lexsort([drawn, groups])
    order = order[~is_hidden[order]]
    starts = np.searchsorted(groups[order], groups)
    sizes = np.searchsorted(groups[order], groups, side="right") - starts
    picks = starts + (drawn // ONE_IN % np.maximum(sizes, 1).astype(np.uint64)).astype(np.intp)
    return np.where(sizes > 0, np.append(members[order], -1)[picks], -1)
