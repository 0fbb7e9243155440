"""Drawing (anchor, near, far) triplets from labels and relations.

Each source of triplets has a random stream of its own, read in order, so a larger count keeps
the earlier triplets and no source affects another.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from metriclab.arrays import Bools, Floats, Ints
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError
from metriclab.neighbours.search import nearest, nearest_others

LABELS = -1
GUESSES = -2
GUESSED_SHARE = 0.7  # of α
MINED_NEIGHBOURS = 5
MINING_POOL = 5000
_NONE: Ints = np.empty((0, 3), dtype=np.intp)


class Related(Protocol):
    """What drawing triplets needs of a relation."""

    @property
    def n_entities(self) -> int: ...

    @property
    def is_trivial(self) -> bool: ...

    def among(self, entities: Ints) -> "Related": ...

    def joins(self, sources: Ints, targets: Ints) -> Bools: ...

    def draw_pairs(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]: ...


@dataclass(frozen=True, eq=False)
class Triplets:
    rows: Ints  # (anchor, near, far)
    origins: Ints  # GUESSES, LABELS, or the place of the triplet's relation in `relation_names`
    relation_names: tuple[str, ...]  # the relations that gave a triplet

    def weights(self, alpha: float) -> Floats:
        """(1 − α) / |C_L| for a label triplet, α / (n_r |C_z|) for one of relation z.

        Triplets from guessed classes take most of α, since they are what the links taught.
        """
        from_labels = self.origins == LABELS
        if not self.relation_names:
            alpha = 0.0
        elif not from_labels.any():
            alpha = 1.0
        guessed = GUESSED_SHARE * alpha * (GUESSES in self.origins[:1])
        each = [(alpha - guessed) / len(self.relation_names) for _ in self.relation_names]
        sources = self.origins - GUESSES
        return np.array([guessed, 1 - alpha, *each])[sources] / np.bincount(sources)[sources]

    def first(self, total: int) -> "Triplets":
        """The triplets that a draw of `total` would have given."""
        has_guesses, has_labels = np.isin([GUESSES, LABELS], self.origins)
        quotas = _quotas(total, has_guesses, has_labels, len(self.relation_names))
        places = np.arange(len(self.origins)) - np.searchsorted(self.origins, self.origins)
        kept = places < quotas[self.origins - GUESSES]
        return Triplets(self.rows[kept], self.origins[kept], self.relation_names)


NO_TRIPLETS = Triplets(_NONE, _NONE[:, 0], ())


def can_draw(codes: Ints, relations: Mapping[str, Related]) -> bool:
    """Whether the labels or the relations have anything to teach."""
    sizes = np.bincount(codes[labelled_rows(codes)], minlength=1)
    has_labels = np.count_nonzero(sizes) > 1 and sizes.max() > 1
    return bool(has_labels or not all(relation.is_trivial for relation in relations.values()))


def draw_triplets(
    X: Floats,
    codes: Ints,
    relations: Mapping[str, Related],
    total: int,
    seed: int,
    mined: bool = False,
    guessed: Ints | None = None,
    order: Ints | None = None,
) -> Triplets:
    """Half from the labels and half from the relations, at least one from each.

    If the links have `guessed` classes for more rows, those first take half of the total.
    The draw is that of the rows put in `order`.
    """
    if order is None:
        order = np.arange(len(codes))
    else:
        relations = {name: relation.among(order) for name, relation in relations.items()}
    codes = codes[order]
    has_labels = can_draw(codes, {})
    usable = {name: relation for name, relation in relations.items() if not relation.is_trivial}
    while True:
        quotas = _quotas(total, has_labels and guessed is not None, has_labels, len(usable))
        drawn = {
            name: relation_triplets(relation, quota, stream(seed, name))
            for (name, relation), quota in zip(usable.items(), quotas[2:], strict=True)
        }
        if all(map(len, drawn.values())):
            break
        usable = {name: usable[name] for name in usable if len(drawn[name])}
    if not has_labels and not usable:
        raise InputError(
            "There is nothing to learn from: that takes two classes, one of them with two labelled "
            "rows, a relation that is neither empty nor complete, or judged pairs."
        )
    from_guesses = from_labels = _NONE
    if guessed is not None and quotas[0]:
        from_guesses = label_triplets(guessed[order], quotas[0], np.random.default_rng([seed, 1]))
    if has_labels:
        from_labels = label_triplets(codes, quotas[1], np.random.default_rng(seed))
    if has_labels and mined:
        # Mined triplets alone chase noisy labels; uniform ones keep the classes apart as wholes.
        from_labels[::2] = mined_triplets(X, order, codes, len(from_labels[::2]), stream(seed, ""))
    parts = [from_guesses, from_labels, *drawn.values()]
    origins = np.repeat(np.arange(GUESSES, len(drawn)), [len(part) for part in parts])
    return Triplets(order[np.concatenate(parts)], origins, tuple(drawn))


def stream(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(str(name).encode())])


def label_triplets(codes: Ints, count: int, rng: np.random.Generator) -> Ints:
    """A labelled anchor, one of its classmates and a row of another class, all uniform."""
    rows = labelled_rows(codes)
    # Classes stand in order of first appearance, so their names make no difference.
    _, firsts, classes = np.unique(codes[rows], return_index=True, return_inverse=True)
    order = np.argsort(firsts[classes], kind="stable")
    rows, keys = rows[order], firsts[classes][order]
    starts = np.searchsorted(keys, keys)
    sizes = np.searchsorted(keys, keys, side="right") - starts
    eligible = np.flatnonzero(sizes > 1)
    draws = rng.random((count, 3))
    anchors = eligible[(draws[:, 0] * len(eligible)).astype(int)]
    start, size = starts[anchors], sizes[anchors]
    near = start + (anchors - start + 1 + (draws[:, 1] * (size - 1)).astype(int)) % size
    far = (start + size + (draws[:, 2] * (len(rows) - size)).astype(int)) % len(rows)
    return rows[np.column_stack([anchors, near, far])]


def mined_triplets(
    X: Floats, order: Ints, codes: Ints, count: int, rng: np.random.Generator
) -> Ints:
    """Each anchor in turn, with one of its nearest classmates and one of its nearest impostors.
    `codes` and the result refer to the rows of X[order]."""
    pool = rng.permutation(labelled_rows(codes))
    if len(pool) > MINING_POOL:
        # Two rows of each class go first, so that the cap loses no class.
        is_late = pd.Series(pool).groupby(codes[pool]).cumcount().to_numpy() >= 2
        pool = pool[np.sort(np.argsort(is_late, kind="stable")[:MINING_POOL])]
    classes, points = codes[pool], X[order[pool]]
    eligible = np.flatnonzero(np.bincount(classes)[classes] > 1)
    anchors = eligible[np.arange(count) % len(eligible)]
    draws = rng.random((count, 2))
    triplets = np.column_stack([anchors] * 3)
    for code in np.unique(classes[anchors]):
        turns = np.flatnonzero(classes[anchors] == code)
        own, inverse = np.unique(anchors[turns], return_inverse=True)
        mates, others = np.flatnonzero(classes == code), np.flatnonzero(classes != code)
        near = mates[nearest_others(points[mates], np.searchsorted(mates, own), MINED_NEIGHBOURS)]
        far = others[nearest(points[own], points[others], MINED_NEIGHBOURS)[0]]
        for column, choices in enumerate((near, far)):
            ranks = (draws[turns, column] * choices.shape[1]).astype(int)
            triplets[turns, column + 1] = choices[inverse, ranks]
    return pool[triplets]


def relation_triplets(relation: Related, count: int, rng: np.random.Generator) -> Ints:
    """A related pair and an entity unrelated to its anchor. A nearly complete relation may
    give fewer than `count`."""
    found, missing = [_NONE], count
    # Batch sizes must not depend on the count, or a larger count would draw other triplets.
    for batch in [128, 512, *[2048] * (50 + count // 100)]:
        if missing <= 0:
            break
        anchors, near = relation.draw_pairs(rng, batch)
        far = rng.integers(relation.n_entities, size=batch)
        valid = (far != anchors) & ~relation.joins(anchors, far)
        found.append(np.column_stack([anchors, near, far])[valid])
        missing -= len(found[-1])
    return np.concatenate(found)[:count]


def _quotas(total: int, has_guesses: bool, has_labels: bool, n_relations: int) -> Ints:
    """How many triplets the guessed classes give, then the labels, then each relation."""
    if not n_relations:
        return np.array([0, total])
    from_guesses = total // 2 if has_guesses else 0
    total -= from_guesses
    from_labels = max(total // 2, 1) if has_labels else 0
    each, spare = divmod(total - from_labels, n_relations)
    from_relations = np.maximum(each + (np.arange(n_relations) < spare), 1)
    return np.array([from_guesses, from_labels, *from_relations])
