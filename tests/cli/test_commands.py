import json
import shutil
import socket
import subprocess
import sys

import pandas as pd
import pytest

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
        ([PENGUINS, "--target", "Gentoo", "--labels", "8"], ["euclidean", "tml"]),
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


def test_predict_fit_and_transform(tmp_path):
    folder = shutil.copytree(COUNTRIES, tmp_path / "data")
    entities = pd.read_csv(folder / "entities.csv")
    entities.assign(label=entities["label"].mask(entities["id"] == "DEU")).to_csv(
        folder / "entities.csv", index=False
    )
    main(["predict", str(folder), "--out", str(tmp_path / "p.csv")])
    assert pd.read_csv(tmp_path / "p.csv").to_dict("records") == [
        {"id": "DEU", "label": "europe_central_asia", "confidence": 1}
    ]
    main(["fit", str(folder), "--no-tune", "--out", str(tmp_path / "m.npz")])
    entities.drop(columns="label").to_csv(folder / "entities.csv", index=False)
    main(["transform", str(tmp_path / "m.npz"), str(folder), "--out", str(tmp_path / "e.csv")])
    embedding = pd.read_csv(tmp_path / "e.csv")
    assert (
        embedding[["id", "name"]].equals(entities[["id", "name"]]) and embedding["dim_1"].std() > 0
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "nowhere"], "nowhere"),
        (["evaluate", COUNTRIES, "--method", "tml"], "does not apply"),
        (["evaluate", COUNTRIES, "--labels", "5"], "data set of tasks"),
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
