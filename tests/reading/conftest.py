import pytest

import metriclab
from metriclab.reading.files import File


@pytest.fixture(scope="session")
def read():
    """Load files given as {name: text or bytes}, from memory."""

    def read(files, **options):
        files = files if isinstance(files, dict) else {"table.csv": files}
        return metriclab.load(
            [File(name, c if isinstance(c, bytes) else c.encode()) for name, c in files.items()],
            **options,
        )

    return read


@pytest.fixture(scope="session")
def content():
    """All that a data set means, in a form that == compares and pytest can show."""

    def content(data):
        return {
            "ids": list(data.ids),
            "names": list(data.names),
            "labels": list(data.labels),
            "classes": data.classes,
            "features": [list(map(str, column)) for _, column in data.features.items()],
            "relations": {
                name: (
                    relation.directed,
                    dict(getattr(relation, "adjacency", relation.matrix).todok()),
                )
                for name, relation in getattr(data, "relations", {}).items()
            },
        }

    return content


@pytest.fixture(scope="session")
def shape():
    """The entities, the classes, the features' names and the relations' sizes."""

    def shape(data):
        sizes = {name: links.size for name, links in getattr(data, "relations", {}).items()}
        return len(data), len(data.classes), list(data.features), sizes

    return shape
