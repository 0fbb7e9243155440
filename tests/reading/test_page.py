"""The Data page, without a browser."""

import shutil

import pytest
from streamlit.testing.v1 import AppTest

import metriclab
from metriclab.locations import APP_FOLDER
from tests.reading.rows import lines, size
from tests.reading.test_databases import FORMS

PEOPLE = "Person;Pay;Floor;Team\n" + "".join(
    f"p{i};{i * i},5;{i % 3};{'ab'[i % 2]}\n" for i in range(30)
)
CALLS = "From,To\np1,p2\np2,p3\n"


@pytest.fixture
def home(tmp_path):
    """An app with the real Data page, and blank pages beside it so that nothing trains."""
    (tmp_path / "pages").mkdir()
    shutil.copy(APP_FOLDER / "pages" / "data.py", tmp_path / "pages")
    for script in ("home.py", "pages/relational.py", "pages/transfer.py"):
        (tmp_path / script).touch()
    return tmp_path / "home.py"


class Visitor:
    def __init__(self, home):
        self.app = AppTest.from_file(home, default_timeout=60).run()
        self.app.switch_page("pages/data.py").run()

    def upload(self, **files):
        parts = [
            (f"{name}.csv", content.encode(), "text/csv")
            if isinstance(content, str)
            else (f"{name}.db", content, "")
            for name, content in files.items()
        ]
        self.app.file_uploader[0].set_value(parts).run()
        assert not self.app.exception

    def press(self, key):
        self.app.button(key=key).click().run()
        assert not self.app.exception

    def choose(self, key, start):
        box = self.app.selectbox(key=key)
        box.set_value([text.startswith(start) for text in box.options].index(True)).run()
        assert not self.app.exception

    @property
    def in_use(self):
        return next(text.value for text in self.app.markdown if text.value.startswith("In use"))

    @property
    def data(self):
        return self.app.session_state["desk"].upload.data


@pytest.fixture
def visitor(home):
    visitor = Visitor(home)
    visitor.upload(people=PEOPLE, calls=CALLS)
    return visitor


def test_an_upload_is_used_at_once_and_by_its_visitor_alone(visitor, home):
    assert "people.csv" in visitor.in_use
    assert visitor.app.get("page_link")[0].proto.page == "relational"
    assert "Nouns" in Visitor(home).in_use


def test_corrections_apply_and_survive_a_page_switch(visitor, tmp_path):
    visitor.choose("role people.Team", "label")
    visitor.choose("role people.Pay", "label")
    visitor.choose("reading bins", "3")
    visitor.choose("direction calls", "directed")
    for page in ("relational", "data"):
        visitor.app.switch_page(f"pages/{page}.py").run()
    assert "2 features, 3 classes" in visitor.in_use
    assert visitor.data.relations["calls"].directed
    visitor.choose("role people.Floor", "relation")
    assert "1 feature, 3 classes, 2 relations" in visitor.in_use

    (tmp_path / "people.csv").write_text(PEOPLE)
    (tmp_path / "calls.csv").write_text(CALLS)
    again = metriclab.load(tmp_path, **visitor.app.session_state["desk"].upload.options)
    assert again.digest == visitor.data.digest


def test_a_failed_upload_keeps_the_data_set_and_can_be_mended(visitor):
    before = visitor.in_use
    visitor.upload(people=PEOPLE, calls=CALLS + "p1,<b>zed</b>\n")
    assert "` calls.csv, row 4: the id '<b>zed</b>'" in visitor.app.error[0].value
    assert visitor.in_use == before
    visitor.choose("reading unknown_ids", "Add")
    assert "31 entities" in visitor.in_use


def test_a_table_can_be_turned_into_links_and_back(home):
    visitor = Visitor(home)
    visitor.upload(pairs="p,q,r,s\n1,2,3,4\n2,5,6,7\n")
    for column, role in (("r", "category"), ("p", "source"), ("q", "target")):
        visitor.choose(f"role pairs.{column}", role)
    assert "3 entities" in visitor.in_use
    visitor.choose("reading entities", "pairs")
    assert "2 entities" in visitor.in_use


def test_a_file_that_is_removed_is_no_longer_in_use(visitor):
    visitor.choose("direction calls", "directed")
    visitor.press("remove calls.csv")
    assert "people.csv" in visitor.in_use and "0 relations" in visitor.in_use
    visitor.press("remove people.csv")
    assert "Nouns" in visitor.in_use and visitor.app.session_state["desk"].workspace is None
    assert not visitor.app.warning  # it was not lost


def test_corrections_stay_with_their_file_when_another_is_replaced_or_added(visitor):
    visitor.choose("reading label", "Team")
    visitor.press("remove calls.csv")
    for page in ("relational", "data"):
        visitor.app.switch_page(f"pages/{page}.py").run()
    visitor.upload(mails=CALLS)
    assert (visitor.data.classes, list(visitor.data.relations)) == (("a", "b"), ["mails"])
    visitor.upload(people=PEOPLE.replace("Floor;Team", "Class;Side"))
    assert visitor.data.classes == ("0", "1", "2")


def test_a_label_in_doubt_is_chosen_from_previews(home):
    visitor = Visitor(home)
    visitor.upload(trip=lines("Stayed,Age,Port", lambda i: f"{i % 2},{size(i)},{'PQR'[i % 3]}"))
    assert not visitor.app.success and not visitor.app.error
    visitor.app.radio[0].set_value(1).run()
    assert visitor.app.dataframe[0].value.to_dict("list") == {"value": ["0", "1"], "rows": [12, 12]}
    visitor.press("answer")
    assert visitor.data.classes == ("0", "1")
    visitor.choose("reading label", "(no classes)")
    assert "3 features, 0 classes" in visitor.in_use


def test_a_database_is_drawn_and_one_role_changes_one_column(home):
    visitor = Visitor(home)
    visitor.upload(music=FORMS["sqlite"]["music.db"])
    drawing = visitor.app.get("graphviz_chart")[0].proto.spec
    assert "24 rows, entities" in drawing and '[label="artist_id"' in drawing
    visitor.choose("role genre.id", "ignore")
    visitor.choose("role album.id", "ignore")
    assert visitor.data.classes == ("blue", "green", "red") and "album_id" in visitor.data.relations


def test_the_header_and_the_separator_can_be_corrected(home):
    visitor = Visitor(home)
    visitor.upload(items="a b\nsize label\n1.5 u\n2.5 v\n")
    visitor.choose("reading separator", "Spaces")
    visitor.choose("reading header", "Row 2")
    assert (list(visitor.data.features), visitor.data.classes) == (["size"], ("u", "v"))


def test_a_file_that_adds_nothing_is_pointed_out(visitor):
    assert visitor.app.success
    visitor.upload(prices="item,price\ntea,2.5\n")
    assert "prices.csv" in visitor.app.warning[0].value and not visitor.app.success
