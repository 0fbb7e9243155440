"""What the names of tables and columns suggest. All are given as `name_key`s."""

import re
from pathlib import PurePosixPath

from metriclab.reading.table import Table, name_key

OWN_TABLES = ("entities", "tasks")
LABELS = ("label", "class", "target", "labels", "classes")
# These outrank a column's place in the table.
LIKELY_LABELS = (
    *("y", "classlabel", "outcome", "category", "species", "survived", "diagnosis", "churn"),
    *("churned", "attrition", "sentiment", "groundtruth", "gt", "mltarget", "nodelabel"),
)
KINDS = ("genre", "kind", "type", "variety")
# These only settle a doubt between columns.
POSSIBLE_LABELS = (*KINDS, "group", "team", "club", "community", "quality", "grade", "result")
LINK_ENDS = (
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("source", "destination")),
    *(("fromnode", "tonode"), ("sourcenode", "targetnode"), ("head", "tail")),
    *(("subject", "object"), ("node1", "node2")),
)
# These are the ends of links only in a table that holds little else.
POSSIBLE_LINK_ENDS = (
    *(("sender", "receiver"), ("sender", "recipient"), ("ego", "alter"), ("caller", "callee")),
    *(("follower", "followee"), ("citing", "cited"), ("parent", "child")),
)
# The one word by which two columns may differ, as user_1 and user_2 do.
END_WORDS = (*LINK_ENDS[:4], ("start", "end"), ("1", "2"), ("a", "b"))
LINK_DETAILS = {
    "relation": (
        *("relation", "relationship", "predicate", "interaction", "kind", "type"),
        *("label", "labele"),
    ),
    "weight": ("weight", "strength", "count", "value", "sign"),
}
ANY_ENTITY = ("node", "vertex", "entity", "member")
ANOTHER_ENTITY = re.compile(
    "friend|follow|parent|manager|boss|reportsto|supervisor|mother|father|spouse|neighbo|cite"
)
LINK_TABLE = re.compile("(?i)edge|link|arcs|friend|follow|cites|network|graph")
LABEL_TABLE = re.compile("(?i)label|class|categor|target|truth")
ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(reports[ _]?to|index|idx|row|rownames|unnamed: 0"
    r"|__index_level_0__|#|isbn\d*)$)|[a-z]I[Dd]$"
)
ID_IF_DISTINCT = re.compile(r"(id|key|code|no|nr|number|^column 1)\.?$", re.IGNORECASE)
NAME = re.compile(r"(?i:(name|^title)$)|^name[A-Z]")
SPLIT = re.compile(r"(?i)(?<![a-z])(train(ing)?|test(ing)?|val(id(ation)?)?|dev)(?![a-z])")
PART = re.compile(r"(?i)(?<![a-z])(part|chunk|shard)[\W_]?\d|\d-of-\d")
DRAWING = ("viz", "graphics", "nodegraphics", "pos", "position", "color", "colour", "fill", "shape")
DRAWING_BESIDE_POSITION = ("x", "y", "z", "size", "width", "height", "shapetype")


def has_own_name(table: Table) -> bool:
    """Whether it is named as in the project's own format, where features need no guessing."""
    return name_key(table.name) in OWN_TABLES


def stem(column: str) -> str:
    """What a key is the key of: film for film_id, FilmID or id_film."""
    return re.sub(r"^id(?=.)|(?<=.)(id|key|code)$", "", name_key(column))


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|\d+|[^\W_\d]+", name)]


def hints_at_label(column: str) -> bool:
    """As `club`, `page_type` and `modularity_class` do."""
    last = [word for word in words(column) if word != "name"][-1:]
    return any(word in (*LABELS, *LIKELY_LABELS[1:], *POSSIBLE_LABELS) for word in last)


def is_named_after(column: str, table: Table) -> bool:
    """As actor, actor2 and lead_actor_id are after actors, and total_actors is not."""
    parts = [word for word in words(column) if not word.isdecimal()]
    starts = range(1 if column.endswith("s") else len(parts))
    things = {stem("".join(parts[start:])) for start in starts}
    plurals = {form for t in things for form in (t, f"{t}s", f"{t}es", f"{t[:-1]}ies")}
    plurals |= {"people"} if "person" in things else set()
    name = PurePosixPath(table.name).name
    return bool(plurals & {name_key(name), name_key(re.split(r"[\W_]", name)[-1])} - {"id", "ids"})
