"""Cross-validation on a relational data set, with held-out rows like those to be predicted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metriclab.arrays import Ints
from metriclab.data.dataset import Dataset
from metriclab.data.judgements import (
    Judgements,
    as_judgements,
    judged_pairs,
    judged_rows,
    relabelled,
)
from metriclab.data.keys import lots
from metriclab.data.labels import UNKNOWN, hide, labelled_rows
from metriclab.data.relations import Relation
from metriclab.errors import InputError
from metriclab.evaluation import links
from metriclab.evaluation.job import Job, Learn
from metriclab.evaluation.results import LinkResult, LinkScore, Result
from metriclab.model.evidence import Evidence
from metriclab.model.folds import check_scorable, deal
from metriclab.model.holdout import Holdout
from metriclab.model.recipe import names_among

MAX_SCORED = 1000  # held-out rows a fold
MIN_IMITATED = 10  # blanks of one kind; fewer do not change what is scored


@dataclass(frozen=True, eq=False)
class Folds:
    rows: list[Ints]  # held out
    pools: list[Ints] | None  # the rows to train on, if not all the others
    holdouts: dict[Holdout, float]  # each with its share of the rows
    holdout_of_row: Ints


@dataclass(frozen=True)
class RelationalJob(Job):
    without: tuple[str, ...] = ()  # relations left out
    holdout: str | None = (
        None  # "labels", "entities" or "links"; by default, like the data's blanks
    )
    groups: str | None = None  # a relation whose groups are held out whole
    judgements: Judgements = ()  # a judged row is never scored

    transfer, default_method = False, "mrml"
    baselines, learns_from = ("euclidean", "context"), ("relations", "labels")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("without", names_among("without", self.without, tuple(self._all_relations)))
        self._set("judgements", as_judgements(self.judgements))
        _ = self._judged  # names an id that the data lacks
        if self.holdout not in (None, "labels", "entities", "links"):
            raise InputError(f"holdout must be labels, entities or links, not {self.holdout!r}.")
        if self.holdout == "links" and (self.groups or self.split or self.n_labels):
            raise InputError("groups, split and n_labels cannot apply when links are held out.")
        if self.groups is not None:
            if self.groups in self.cache.data.features and self.groups not in self._all_relations:
                raise InputError(f"To group by {self.groups!r}, give it the role 'relation'.")
            names_among("groups", [self.groups], tuple(self._all_relations))
            if self.split is not None:
                raise InputError("groups cannot apply with a split of your own. Give one of them.")

    @property
    def data(self) -> Dataset:
        """With the labels that were given by hand."""
        if not (labels := self._hand_labels):
            return self.cache.data
        return self.cache.splits(("edited", labels), lambda: relabelled(self.cache.data, labels))

    @property
    def relations(self) -> dict[str, Relation]:
        return {name: r for name, r in self._all_relations.items() if name not in self.without}

    @property
    def ranks_links(self) -> bool:
        """Data without any label can be scored in no other way."""
        if self.holdout or self.groups or self.split or self.n_labels:
            return self.holdout == "links"
        has_links = any(not relation.is_trivial for relation in self.relations.values())
        return has_links and bool((self.cache.data.codes == UNKNOWN).all())

    @property
    def held_out(self) -> list[Ints]:
        if self.ranks_links:
            return [self.rows[:0]] * links.N_SPLITS
        folds = self._folds.rows
        if self.split is None:
            folds = [self._sample(fold, MAX_SCORED) for fold in folds]
        if self.judgements:  # nor is a copy of a judged row scored
            folds = [fold[~np.isin(self._units[fold], self._units[self._judged])] for fold in folds]
        count = len(folds) if self.n_labels is None else self._n_draws(self.n_labels)
        return [folds[split % len(folds)] for split in range(count)]

    @property
    def max_labels(self) -> int:
        if pools := self._folds.pools:
            return len(pools[0])
        return len(labelled_rows(self.cache.data.codes)) - max(map(len, self._folds.rows))

    @property
    def scored(self) -> str:
        if self.ranks_links:
            return "hidden links"
        shares = self._folds.holdouts
        if self.holdout == "entities":
            return "new rows without links" + f", in whole groups of {self.groups!r}" * bool(
                self.groups
            )
        if list(shares) == [Holdout()] and not self.relations:
            return "held-out rows"
        if self.holdout or self.groups or list(shares) == [Holdout()]:
            return str(next(iter(shares)))
        kinds = (f"{share:.0%} " * (len(shares) > 1) + str(one) for one, share in shares.items())
        return f"rows like the blanks: {', '.join(kinds)}"

    def score(self, split: int, learn: Learn) -> Any:
        if not self.ranks_links:
            return super().score(split, learn)
        hidden, embedding = self._hidden_links(split), learn(self.evidence(split))
        plain = self._kept(
            ("common neighbours", self.without, split),
            lambda: links.rank(links.by_common_neighbours(hidden.left), hidden, self.relations),
        )
        ranks = links.rank(links.by_distance(embedding.points()), hidden, self.relations)
        names = np.repeat(list(hidden.pairs), [len(pairs) for pairs in hidden.pairs.values()])
        return LinkScore(ranks, plain, names, embedding.seconds)

    def result(self, method: str, splits: list[Any], error: str | None = None) -> Result:
        if self.ranks_links:
            return LinkResult(method, splits, error, self.scored)
        return super().result(method, splits, error)

    def _hidden_links(self, split: int) -> links.HiddenLinks:
        arguments = self.relations, self.data.keys, self.seed, split
        return self._kept(("links", self.without, split), lambda: links.hide_links(*arguments))

    @property
    def _all_relations(self) -> dict[str, Relation]:
        return getattr(self.cache.data, "relations", {})

    @property
    def _hand_labels(self) -> Judgements:
        return tuple(judgement for judgement in self.judgements if judgement.kind == "label")

    @property
    def _judged(self) -> Ints:
        return judged_rows(self.cache.data, self.judgements) if self.judgements else self.rows[:0]

    @property
    def _folds(self) -> Folds:
        """They come from the labels as they were read, so that no judgement moves them."""
        check_scorable(self.cache.data.codes)
        key = self.without, self.holdout, self.groups, self.split
        return self._kept(key, lambda: self.but(judgements=())._deal())

    def _deal(self) -> Folds:
        shares, keys, codes = self._holdouts(), self.data.keys, self.data.codes
        units, holdout_of_row, left = self._units.copy(), np.full(len(keys), -1), 1.0
        for place, (holdout, share) in enumerate(shares.items()):
            own = holdout.units(self._all_relations, keys, self._units)
            is_drawn = lots(own, self.seed, f"holdout {place}") / 2.0**64 < share / left
            taken = (holdout_of_row < 0) & (is_drawn | (place == len(shares) - 1))
            units[taken], holdout_of_row[taken], left = own[taken], place, left - share
        if self.split is not None:
            training, test = self._own_split()
            return Folds([test], [training], shares, holdout_of_row)
        folds = deal(codes, units, self.seed, "folds")
        if len(folds) < 2:
            raise InputError("All labelled rows form one group, so none can be held out.")
        return Folds(folds, None, shares, holdout_of_row)

    def _holdouts(self) -> dict[Holdout, float]:
        if self.holdout or self.groups or self.split:
            severed = tuple(self._all_relations) if self.holdout == "entities" else ()
            return {Holdout((self.groups,) if self.groups else (), severed): 1.0}
        counts: dict[Holdout, int] = {}
        for case in self.but(n_labels=None).evidence(None).cases:
            holdout = case.holdout if len(case.wanted) >= MIN_IMITATED else Holdout()
            counts[holdout] = counts.get(holdout, 0) + max(len(case.wanted), 1)
        # Groups are drawn first, while they are whole.
        ordered = sorted(counts, key=lambda holdout: not holdout.grouped)
        return {holdout: counts[holdout] / sum(counts.values()) for holdout in ordered}

    def _evidence(self, split: int | None) -> Evidence:
        wanted = self.blanks if split is None else self.held_out[split]
        if (labels := self._hand_labels) != self.judgements:
            # Pairs change no column, so a new one costs only the solver's time.
            whole = self.but(judgements=labels).evidence(split)
            pairs = judged_pairs(self.cache.data, self.judgements)
            return replace(whole, wanted=wanted, pairs=pairs, judged=self._judged, whole=whole)
        codes, relations = self.data.codes, self.relations
        if split is not None:
            pool, relations = self._training_side(split)
            codes = np.full(len(codes), UNKNOWN)
            for rows in (pool, self._judged):
                codes[rows] = self.data.codes[rows]
        features = self.cache.features(self.preset)
        return self._evidence_of(features, codes, wanted, relations=relations, judged=self._judged)

    def _training_side(self, split: int) -> tuple[Ints, dict[str, Relation]]:
        """The rows whose labels are shown, and the links that are."""
        if self.ranks_links:
            return self.rows[:0], self._hidden_links(split).left
        folds = self._folds
        held = folds.rows[fold := split % len(folds.rows)]
        pool = folds.pools[0] if folds.pools else labelled_rows(hide(self.cache.data.codes, held))
        if self.n_labels is not None:
            pool = self._draw(pool, self.n_labels, split)

        def shown() -> dict[str, Relation]:
            left = self._all_relations
            for place, holdout in enumerate(folds.holdouts):
                left = holdout.hide_links(left, held[folds.holdout_of_row[held] == place])
            return left

        # The same relations for any number of labels, so that their context is computed once.
        relations = self.cache.links((folds, fold), shown)
        return pool, {name: relations[name] for name in self.relations}
