import io
import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab.cli import main
from metriclab.locations import SAMPLE_FOLDER

COUNTRIES, PENGUINS = str(SAMPLE_FOLDER / "countries"), str(SAMPLE_FOLDER / "penguins")


def test_help_imports_no_scientific_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "metriclab", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "evaluate" in run.stdout and "metriclab.cli" in imported
    assert not imported & {"numpy", "pandas", "scipy", "sklearn", "streamlit", "pyarrow"}


@pytest.mark.parametrize(
    ("arguments", "methods"),
    [
        ([COUNTRIES, "--no-tune"], ["euclidean", "context", "mrml"]),
        ([COUNTRIES, "--preset", "paper", "--rescal", "--method", "lfda"], ["lfda"]),
        ([PENGUINS, "--target", "Gentoo", "--labels", "8"], ["euclidean", "tml_labels", "tml"]),
    ],
)
def test_evaluate_prints_json(capsys, arguments, methods):
    main(["evaluate", *arguments, "--json"])
    records = json.loads(capsys.readouterr().out)
    assert [record["method"] for record in records] == methods
    assert all(
        list(r) == ["method", "accuracy", "std", "seconds"] and 0.4 < r["accuracy"] < 1
        for r in records
    )


def run(*arguments):
    main(list(map(str, arguments)))


def test_predict_says_how_far_to_trust_it(tmp_path, capsys):
    folder = shutil.copytree(COUNTRIES, tmp_path / "data")
    entities = pd.read_csv(folder / "entities.csv")
    blanked = entities.assign(label=entities["label"].mask(entities["id"] == "DEU"))
    blanked.to_csv(folder / "entities.csv", index=False)
    run("predict", folder, "--no-tune", "--k", 3, "--out", tmp_path / "p.csv")
    [[name, label, confidence]] = pd.read_csv(tmp_path / "p.csv").to_numpy()
    assert (name, label) == ("DEU", "europe_central_asia") and 0.8 < confidence < 1
    assert "to be right (k = 3)" in capsys.readouterr().err


def test_a_model_reads_files_as_they_were_read_when_it_was_fitted(tmp_path):
    roles = {"income": "label"}
    run(
        "fit",
        COUNTRIES,
        "--role",
        "income=label",
        "--bins",
        3,
        "--no-tune",
        "--out",
        tmp_path / "m",
    )
    run("transform", tmp_path / "m", COUNTRIES, "--out", tmp_path / "e.csv")
    data = metriclab.load(COUNTRIES, roles=roles, bins=3)
    embedding = pd.read_csv(tmp_path / "e.csv", keep_default_na=False)
    assert embedding["id"].tolist() == data.ids.tolist()
    expected = metriclab.fit(data, tune=False).transform(data)
    np.testing.assert_allclose(embedding.filter(like="dim_"), expected, atol=1e-5)


def test_a_model_predicts_new_rows_that_link_to_known_ones(tmp_path):
    entities, links = (pd.read_csv(f"{COUNTRIES}/{name}.csv") for name in ("entities", "relations"))
    new = entities[::5]
    touches_new = links["source"].isin(new["id"]) | links["target"].isin(new["id"])
    parts = {
        "old": (entities.drop(new.index), ~touches_new),
        "new": (new.drop(columns="label"), touches_new),
    }
    for name, (rows, is_listed) in parts.items():
        (tmp_path / name).mkdir()
        rows.to_csv(tmp_path / name / "entities.csv", index=False)
        links[is_listed].to_csv(tmp_path / name / "relations.csv", index=False)
    run("fit", tmp_path / "old", "--no-tune", "--out", tmp_path / "m")
    known = "--known", tmp_path / "old", "--out", tmp_path / "out.csv"
    run("predict", tmp_path / "new", "--model", tmp_path / "m", *known)
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["id"].tolist() == new["id"].tolist()
    assert np.mean(table["label"] == new["label"].to_numpy()) > 0.7
    run("transform", tmp_path / "m", tmp_path / "new", *known)
    assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == new["id"].tolist()


def test_hidden_links_are_ranked_beside_common_neighbours(capsys):
    run("evaluate", COUNTRIES, "--holdout", "links", "--json")
    records = json.loads(capsys.readouterr().out)
    assert [r["method"] for r in records] == ["common_neighbours", "euclidean", "context", "mrml"]
    assert records[-1]["auc"] > records[1]["auc"] + 0.1 and records[-1]["hits_at_10"] > 0.3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "nowhere"], "nowhere"),
        (["evaluate", COUNTRIES, "--method", "tml"], "does not apply"),
        (["evaluate", COUNTRIES, "--target", "a"], "target does not apply"),
        (["evaluate", COUNTRIES, "--seed", "-1"], "seed"),
        (["evaluate", COUNTRIES, "--jobs", "0"], "jobs"),
        (["evaluate", PENGUINS, "--target", "Emperor"], "Emperor"),
        (["evaluate", PENGUINS, "--labels", "9999"], "half of the target"),
        (["fit", COUNTRIES, "--out", "no/such/folder.npz"], "Cannot write"),
        (["predict", COUNTRIES, "--out", f"{COUNTRIES}/entities.csv"], "one of the inputs"),
        (
            ["transform", f"{COUNTRIES}/entities.csv", COUNTRIES, "--out", "e.csv"],
            "not a metriclab model",
        ),
        (["evaluate", COUNTRIES, "--groups", "artist"], "artist"),
        (["evaluate", COUNTRIES, "--k", "0"], "k must"),
        (["evaluate", PENGUINS, "--holdout", "links"], "holdout does not apply"),
        (["app", "nowhere"], "nowhere"),
    ],
)
def test_bad_input_exits_with_status_2_and_one_message(capsys, arguments, cause):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    [message] = capsys.readouterr().err.splitlines()
    assert stopped.value.code == 2 and cause in message


@pytest.mark.parametrize("command", ["predict", "fit"])
@pytest.mark.parametrize("spelling", ["data/people.csv", "data/../data/people.csv", "link.csv"])
def test_no_command_writes_over_a_file_that_it_reads(tmp_path, capsys, command, spelling):
    (tmp_path / "data").mkdir()
    table = shutil.copy(f"{COUNTRIES}/entities.csv", tmp_path / "data" / "people.csv")
    (tmp_path / "link.csv").symlink_to(table)
    before = table.read_bytes()
    with pytest.raises(SystemExit):
        main([command, str(tmp_path / "data"), "--no-tune", "--out", str(tmp_path / spelling)])
    assert table.read_bytes() == before and "one of the inputs" in capsys.readouterr().err


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(SystemExit):
        main(["app", "--port", str(busy.getsockname()[1])])
    assert "Cannot listen" in capsys.readouterr().err


def test_judging_asking_reviewing_and_keeping_need_no_browser(tmp_path, capsys):
    judged, out, work = tmp_path / "judged.csv", tmp_path / "out.csv", tmp_path / "w.metriclab"
    judged.write_text("judgement,id,other\nalike,ISL,NER\nlabel,NOR,nordic\n")
    run("save", COUNTRIES, "--judgements", judged, "--out", work)
    run("similar", work, "ISL", "--count", 30, "--out", out)
    assert "NER" in set(pd.read_csv(out)["id"])
    run("review", work, "--out", out)
    table = pd.read_csv(out, keep_default_na=False)
    assert list(table)[:3] == ["id", "label", "suggested"] and len(table) == 187 - 3
    run("review", work, "--corrected", "--out", out)
    assert pd.read_csv(out).set_index("id").loc["NOR", "label"] == "nordic"
    capsys.readouterr()
    for source in ([work], [COUNTRIES, "--judgements", judged, "--no-tune"]):
        run("evaluate", *source, "--method", "mrml", "--json")
    one, other = (json.loads(f"[{part}")[0] for part in capsys.readouterr().out.split("[")[1:])
    assert one["accuracy"] == other["accuracy"]
    run("links", COUNTRIES, "--id", "ISL", "--relation", "border")
    shown = capsys.readouterr()
    assert shown.out.count("Iceland") == 10 and "common neighbours" in shown.err
    with pytest.raises(SystemExit):
        run("review", COUNTRIES, "--judgements", judged, "--out", judged)
    assert judged.read_text().startswith("judgement,id,other\nalike")


@pytest.fixture
def folder(tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(30) * 7 % 31, "D")
    rows = {"id": np.arange(30) + 100, "size": np.arange(30) % 2 + 0.5, "day": days}
    (folder := tmp_path / "data").mkdir()
    labels = ["cat", "dog"] * 14 + [None] * 2
    pd.DataFrame(rows).assign(label=labels).to_csv(folder / "pets.csv", index=False)
    return folder


def test_a_model_and_judgements_in_the_data_folder_are_not_data(folder):
    clean = metriclab.load(folder).digest
    (folder / "judged.csv").write_text("judgement,id,other\nlabel,101,cat\nalike,102,104\n")
    run("fit", folder, "--no-tune", "--out", folder / "model.npz")
    assert metriclab.load(folder).digest == clean


def test_a_corrected_table_reads_back_with_its_dates_and_without_the_old_label(folder, tmp_path):
    judged, out = tmp_path / "judged.csv", tmp_path / "corrected.tsv"
    judged.write_text("judgement,id,other\nlabel,101.0,Cat\nlabel,129,'@fox\n")
    run("review", folder, "--judgements", judged, "--corrected", "--out", out)
    corrected = metriclab.load(out)
    assert corrected.classes == ("@fox", "cat", "dog") and corrected.labels[1] == "cat"
    assert corrected.features.equals(metriclab.load(folder).features)
    assert "2024-01-08" in out.read_text()


def test_an_analysis_can_be_the_known_rows(folder, tmp_path):
    work, new, out = (tmp_path / name for name in ("work.metriclab", "new.csv", "out.csv"))
    new.write_text("id,size,day\n900,1.5,2024-01-05\n")
    run("save", folder, "--out", work)
    run("predict", new, "--known", work, "--no-tune", "--out", out)
    assert pd.read_csv(out)["label"].tolist() == ["dog"]


def test_output_that_cannot_take_every_letter_is_still_written(folder, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    run("evaluate", folder, "--no-tune")
    assert b"mrml" in sys.stdout.buffer.getvalue()
