"""A model from the command line takes a table's rows in Python, and over HTTP on loopback."""

import csv
import http.client
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import consonant as cn
from consonant.cli import main
from tests.helpers import ROOT, with_unlike_rows

PENGUINS = ROOT / "examples" / "penguins.csv"
SECONDS_TO_WAIT = 60


def sales(times, n_rows=150):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "when": times[:n_rows],
            "shop": random.choice(["North", "South", None], n_rows),
            "open": random.random(n_rows) < 0.5,
            "price": random.uniform(2, 4, n_rows).round(2),
        }
    )
    units = 50 - 9 * table.price + 9 * table.open + 9 * (table.shop == "North")
    return table.assign(units=units + np.arange(n_rows) / 9 + random.normal(size=n_rows))


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-01-01", periods=150, freq="7h").strftime("%d %b %Y %H:%M"),
        np.arange(1850, 2000),
    ],
    ids=["moments", "years"],
)
def test_the_command_lines_model_takes_rows_as_its_table_spelt_them(times, tmp_path):
    table = sales(times)
    new = table.drop(columns="units").iloc[[3, 4, 5, -2, -1]]
    old_path, new_path, model_path, out = (
        str(tmp_path / name) for name in ("old.csv", "new.csv", "model", "out.csv")
    )
    table[:-2].to_csv(old_path, index=False)
    new.to_csv(new_path, index=False)
    assert main(["fit", old_path, "--target", "units", "--time", "when", "--out", model_path]) == 0
    assert main(["predict", new_path, "--model", model_path, "--out", out]) == 0

    model = cn.load(model_path)
    with open(new_path, newline="") as file:
        as_text = [{key: cell or None for key, cell in row.items()} for row in csv.DictReader(file)]
    for rows in (as_text, json.loads(new.to_json(orient="records"))):
        found = model.predict_frame(rows)
        np.testing.assert_allclose(found, pd.read_csv(out)[found.columns], rtol=1e-9)
    with pytest.raises(ValueError, match=r"'when.* takes a (date|number)"):
        model.predict(as_text[0] | {"when": "01/02/2024"})


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("serving") / "penguins.model")
    options = ["--target", "body_mass_g", "--by", "species", "--out", path]
    assert main(["fit", str(PENGUINS), *options]) == 0
    return path


@pytest.fixture(scope="module")
def ask(model_path):
    """Sends a request to the example, which runs on a free port, and gives the status and JSON."""
    pytest.importorskip("fastapi")
    options = ["--port", "0", "--by", "species"]
    command = [sys.executable, ROOT / "examples" / "serve.py", model_path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            host, port = server.stdout.readline().removeprefix("Serving on http://").split(":")
            assert host == "127.0.0.1"

            def request(body, path="/predict", method="POST"):
                connection = http.client.HTTPConnection(host, int(port), timeout=SECONDS_TO_WAIT)
                text = body if isinstance(body, str | None) else json.dumps(body)
                connection.request(method, path, text, {"Content-Type": "application/json"})
                response = connection.getresponse()
                answer = json.loads(response.read(), parse_constant=pytest.fail)
                connection.close()
                return response.status, answer

            yield request
        finally:
            server.terminate()


ROWS = json.loads(pd.read_csv(PENGUINS)[::60].to_json(orient="records"))


@with_unlike_rows
def test_the_server_gives_the_models_answers(ask, model_path):
    by = [row["species"] for row in ROWS]
    expected = cn.load(model_path).predict_frame(ROWS, alpha=0.2, by=by).to_numpy().tolist()
    status, answers = ask(ROWS, "/predict?alpha=0.2")
    assert status == 200
    assert [[row["prediction"], row["low"], row["high"]] for row in answers] == expected
    assert ask(ROWS[0], "/predict?alpha=0.2") == (200, answers[0])
    assert answers[0]["unlike_columns"] == []
    [warning] = ask(ROWS[0] | {"flipper_length_mm": 21_500})[1]["unlike_columns"]
    assert "'flipper_length_mm' is far out of range" in warning
    assert ask([]) == (200, [])
    assert "bill_length_mm" in ask(None, "/", "GET")[1]["columns"]


def test_an_unbounded_end_is_null(ask):
    status, answer = ask(ROWS[0], "/predict?alpha=0.00001")
    assert (status, answer["high"], answer["empty"]) == (200, None, False)


@pytest.mark.parametrize(
    ("body", "query", "status", "message"),
    [
        ({"species": "Adelie"}, "", 422, "lacks the column 'bill_depth_mm'"),
        (ROWS[0] | {"bill_depth_mm": "deep"}, "", 422, "'bill_depth_mm' takes a number"),
        ([ROWS[0], ROWS[1] | {"island": ["Dream"]}], "", 422, "'island' takes text.* in row 1"),
        ('{"year": 1e999}', "", 422, "'year' is infinite"),
        (ROWS[0] | {"species": {}}, "", 422, "needs one value of 'species'"),
        ([[39.1, 18.7]], "", 422, "as a JSON object"),
        ("NaN", "", 422, "as a JSON object"),
        ('{"species": ', "", 422, "JSON decode error"),
        (None, "", 422, "body: Field required"),
        (ROWS[0], "?alpha=90", 422, "alpha: .*less than 1"),
        ([{}] * 10_001, "", 413, "at most 10,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_what_is_wrong(ask, body, query, status, message):
    found, answer = ask(body, f"/predict{query}")
    assert found == status
    assert re.search(message, answer["detail"])
