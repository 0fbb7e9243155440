"""`Dataset.reading`: how files were read, as JSON that holds no rows. Saved models keep it.

entities, roles      the entity table's name, and its columns' roles
tables               by name: roles, references, composites, has_header, files (the tasks),
                     unknown_ids, kinds (of its features) and decimal
options              those of `load` that are about the text of files
numbered             whether the ids are only row numbers
relations            by name: whether it is links, and whether directed
relations_in_cells   those that an entity's own row gives
joined_features      by name: the other table that it comes from, and its type
parents              by foreign key: the features and relations that it leads to
bins, class_names    how the label's values became classes
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from metriclab.errors import InputError
from metriclab.phrases import listing
from metriclab.reading.features import Columns
from metriclab.reading.options import FEATURE_ROLES, Options
from metriclab.reading.schema.remembered import remember
from metriclab.reading.schema.schema import Schema

_OPTIONS = ("decimal", "dates", "encoding", "separator", "header", "unknown_ids")


def begin_record(schema: Schema, options: Options) -> dict[str, Any]:
    main, given = schema.entities, {name: getattr(options, name) for name in _OPTIONS}
    return {
        "entities": None if main is None else main.name,
        "roles": {} if main is None else schema.roles[main],
        "tables": remember(schema),
        "options": {k: dict(v) if isinstance(v, Mapping) else v for k, v in given.items()},
        "numbered": False,
        "relations_in_cells": [],
        "joined_features": {},
        "parents": {},
    }


def as_earlier(
    features: Columns, like: Mapping[str, Any], schema: Schema, is_joined: bool, notes: list[str]
) -> Columns:
    """The features in their earlier order, blank where their table is not given again."""
    main, roles = schema.entities, like["roles"]
    used = [c for c, role in roles.items() if role in (*FEATURE_ROLES, "relation", "link")]
    if main is not None and (lacking := [column for column in used if column not in main.columns]):
        told = f"{main.origin} lacks {listing(lacking)}, which the earlier data has."
        if is_joined and any(roles[column] in FEATURE_ROLES for column in lacking):
            raise InputError(f"{told} Add what is missing; its cells may be blank.")
        notes.append(told)
    present = {table.name for table in schema.roles}
    absent = {
        f: kind for f, (table, kind) in like["joined_features"].items() if table not in present
    }
    inherited = {
        f for brought in like["parents"].values() for f in brought["features"] if is_joined
    }
    if main is not None and (blank := [name for name in absent if name not in inherited]):
        notes.append(f"Left blank, as their tables were not given again: {listing(blank)}.")
    features = {name: pd.Series(dtype=kind) for name, kind in absent.items()} | features
    places = {name: place for place, name in enumerate([*roles, *like["joined_features"]])}

    def place(name: str) -> int:
        return places.get(name, places.get(name.rpartition("[")[0], len(places)))

    return {name: features[name] for name in sorted(features, key=place)}
