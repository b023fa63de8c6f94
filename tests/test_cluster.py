"""On a real cluster of two worker processes."""

import os
import re
import threading
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client
from sklearn.linear_model import LogisticRegression, Ridge

import consonant as cn
from consonant.cli import main
from consonant.cli._cluster import local_cluster
from tests.helpers import ROOT, classification, regression

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, Client(cluster) as client:
        yield client


def partitioned(table, cuts):
    parts = [table[a:b] for a, b in zip([0, *cuts], [*cuts, len(table)], strict=True)]
    return dd.from_map(lambda part: part, parts, meta=table[:0])


def rows(n, labels=False):
    X, y = classification(n) if labels else regression(n)
    return pd.DataFrame(X, columns=list("abc")).assign(
        y=y, subject=np.arange(n) // 3, side=X[:, 1] > 0
    )


def listening(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    links = (link for process in processes for link in process.net_connections())
    return {link.laddr.ip for link in links if link.status == "LISTEN"}


def test_a_local_cluster_listens_on_loopback_only(client):
    assert listening(client) == {"127.0.0.1"}


def test_the_manuals_cluster_listens_on_loopback_only():
    page = (ROOT / "docs" / "scaling-out.md").read_text()
    assert "Client(processes=False, **loopback)" in page
    loopback = eval(re.search(r">>> loopback = (.*)", page)[1])
    with Client(processes=False, set_as_default=False, **loopback) as client:
        assert listening(client) == {"127.0.0.1"}


@pytest.mark.parametrize("labels", [False, True])
@pytest.mark.parametrize("cuts", [[], [0, 1, 100, 100, 299]])
def test_calibration_and_answers_equal_one_machines(client, labels, cuts):
    table, features = rows(900, labels), list("abc")
    trained = (LogisticRegression() if labels else Ridge()).fit(table[features], table.y)
    kind, event = (cn.InductiveClassifier, {0}) if labels else (cn.InductiveRegressor, cn.above(0))
    lazy = partitioned(table, cuts)
    here, there = (
        kind(trained, mondrian=labels).calibrate(t[features], t.y, t.subject, by=t.side)
        for t in (table, lazy)
    )
    np.testing.assert_array_equal(there.ranking_.tail, here.ranking_.tail)
    np.testing.assert_allclose(there.ranking_.scores, here.ranking_.scores, rtol=1e-12)
    expected = here.predict_frame(table[features] + 0.1, [0.2, 0.5], event, by=table.side)
    found = there.predict_frame(lazy[features] + 0.1, [0.2, 0.5], event, by=lazy.side)
    assert isinstance(found, dd.DataFrame)
    pd.testing.assert_frame_equal(found.compute(), expected, check_dtype=False)


class Travelling(Ridge):
    def __setstate__(self, state):
        super().__setstate__(state)
        with open(self.log_, "a") as log:
            print(os.getpid(), file=log)


def test_the_model_goes_to_each_worker_once(tmp_path):
    table = rows(400)
    learner = Travelling().fit(table[["a"]], table.y)
    learner.log_ = str(tmp_path / "arrivals")
    model = cn.InductiveRegressor(learner).calibrate(table[["a"]], table.y)
    # A task that Dask moves to an idle worker is sent again, whatever the graph says.
    steady = dask.config.set({"distributed.scheduler.work-stealing": False})
    with steady, local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        client.compute(model.predict_frame(partitioned(table, range(10, 400, 10)))).result()
        workers = client.run(os.getpid).values()
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert max(arrivals.count(str(pid)) for pid in workers) == 1


def test_other_predictors_and_joblibs_back_end(client):
    table = rows(40)
    X, lazy = table[list("abc")], partitioned(table[list("abc")], [5, 5])
    for kind in (cn.CrossRegressor, cn.TransductiveRegressor):
        model = kind(Ridge(), random_state=0).fit(X, table.y)
        pd.testing.assert_frame_equal(model.predict_frame(lazy).compute(), model.predict_frame(X))
    for model in (
        cn.CrossRegressor(Ridge(), random_state=0),
        cn.TransductiveRegressor(Ridge(), method="refit"),
    ):
        expected = model.fit(X, table.y).p_values(X[:4] + 0.1, table.y[:4])
        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        with joblib.parallel_config(backend="dask"):
            found = model.set_params(n_jobs=-1).fit(X, table.y).p_values(X[:4] + 0.1, table.y[:4])
        np.testing.assert_array_equal(found, expected)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before


@pytest.fixture
def job(tmp_path, monkeypatch):
    """A model, and a folder of 20 files, one of them empty."""
    monkeypatch.chdir(tmp_path)
    table = rows(190_000).drop(columns="subject").assign(row=np.arange(190_000))
    table[:500].to_parquet("train.parquet")
    assert main(["fit", "train.parquet", "--target", "y", "--score", "AbsError", "--out", "m"]) == 0
    Path("in").mkdir()
    for part in range(20):
        table[part * 10_000 : (part + 1) * 10_000].to_parquet(f"in/{part:02}.parquet")
    return cn.load("m").predict_frame(table.astype({"side": str}))


def predict_on(client):
    return main(
        [
            *["predict", "in", "--model", "m", "--out", "out", "--scheduler"],
            client.scheduler.address,
        ]
    )


def assert_complete(expected):
    found = pd.read_parquet("out")
    np.testing.assert_array_equal(found.row, np.arange(len(expected)))
    np.testing.assert_array_equal(found[list(expected)], expected)
    assert len(list(Path("out").iterdir())) == 20


def test_a_folder_on_a_local_cluster(job):
    assert main(["predict", "in", "--model", "m", "--workers", "2", "--out", "out"]) == 0
    assert_complete(job)


def test_unlike_rows_are_counted_over_all_the_parts(client, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).uniform(10, 20, 200)
    pd.DataFrame({"x": x, "y": x + np.sin(9 * x)}).to_csv("old.csv", index=False)
    Path("in").mkdir()
    for k in range(3):
        pd.DataFrame({"x": [*x[:20], 9e6]}).to_parquet(f"in/{k}.parquet")
    assert main(["fit", "old.csv", "--target", "y", "--learner", "linear", "--out", "m"]) == 0
    assert predict_on(client) == 0
    assert capsys.readouterr().err.count("'x' is far out of range in 3 of 63 rows") == 1


def test_counts_run_over_all_the_parts_of_a_folder(client, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"c": ["big"] * 76 + ["small"] * 4, "y": range(80)}).to_csv("old.csv", index=False)
    Path("in").mkdir()
    for k in range(3):
        pd.DataFrame({"c": [f"new {k}", "small", "small", "big"]}).to_parquet(f"in/{k}.parquet")
    assert main(["fit", "old.csv", "--target", "y", "--by", "c", "--out", "m"]) == 0
    assert predict_on(client) == 0
    notes = capsys.readouterr().err
    assert "9 of 12 rows is unbounded" in notes and notes.count("warning") == 1
    assert "'c' was not seen in training: 3\n" in notes
    assert np.isinf(pd.read_parquet("out").high_90).sum() == 9


def test_a_killed_worker_loses_and_repeats_no_row(client, job):
    victim, killed = psutil.Process(next(iter(client.run(os.getpid).values()))), []

    def kill_midway():
        deadline = time.monotonic() + 60
        while (
            len(written := list(Path().glob(".unfinished*/out/*.parquet"))) < 3
            and time.monotonic() < deadline
        ):
            time.sleep(0.005)
        victim.kill()
        killed.append(len(written))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    assert predict_on(client) == 0
    killer.join()
    assert 3 <= killed[0] < 20
    assert_complete(job)


def test_a_failed_job_leaves_nothing(client, job, capsys):
    pd.read_parquet("in/07.parquet").drop(columns="b").to_parquet("in/07.parquet")
    assert predict_on(client) == 2
    assert "07.parquet has no column 'b'" in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["in", "m", "train.parquet"]


# While a cluster runs, the default shuffle needs its workers.
ON_THREADS = {"scheduler": "threads", "dataframe.shuffle.method": "disk"}
PLANS = {
    "merge": lambda lazy: lazy.merge(dd.from_pandas(pd.DataFrame({"key": range(20)}), 4)),
    "sort": lambda lazy: lazy.sort_values("key"),
    "shuffle": lambda lazy: lazy.shuffle("key")[lambda rows: rows.key >= 0],
    "files": lambda lazy: lazy.to_parquet("parts") or dd.read_parquet("parts"),
}


@pytest.mark.parametrize("scheduler", ["threads", "cluster"])
@pytest.mark.parametrize("plan", PLANS)
def test_x_and_the_rest_stay_together(client, plan, scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client.run(os.chdir, tmp_path)
    table, features = rows(2000).assign(key=np.arange(2000) * 7 % 20), list("abc")
    trained = Ridge().fit(table[features], table.y)
    here = cn.InductiveRegressor(trained).calibrate(table[features], table.y, by=table.side)
    with dask.config.set(ON_THREADS if scheduler == "threads" else {}):
        lazy = PLANS[plan](dd.from_pandas(table, npartitions=8))
        X = lazy[features].fillna(0) * 1
        there = cn.InductiveRegressor(trained).calibrate(X, lazy.y + 0, by=lazy.side)
        found = there.predict_frame(X, by=lazy.side).compute()
    np.testing.assert_allclose(there.ranking_.scores, here.ranking_.scores, atol=1e-12)
    expected = here.predict_frame(table[features], by=table.side)
    np.testing.assert_allclose(found.sort_values("prediction"), expected.sort_values("prediction"))


def merged(table):
    halves = table.reset_index()[["index", "a"]], table.reset_index().drop(columns="a")
    return dd.from_pandas(halves[0], 5).merge(dd.from_pandas(halves[1], 3), on="index")


def test_x_and_y_that_were_persisted_apart_need_an_index_that_pairs_them(tmp_path):
    table = rows(400)
    model = cn.InductiveRegressor(Ridge().fit(table[["a"]], table.y))
    expected = model.calibrate(table[["a"]], table.y).ranking_.scores
    with dask.config.set(ON_THREADS):
        lazy, plain = merged(table), dd.from_pandas(table, 4)
        with pytest.raises(ValueError, match="persist one Dask frame"):
            model.calibrate(*dask.persist(lazy[["a"]], lazy.y))
        for name, part in {"X": plain[["a"]], "y": plain[["y"]]}.items():
            part.to_csv(tmp_path / f"{name}*.csv", index=False)
        read_apart = dd.read_csv(tmp_path / "X*.csv"), dd.read_csv(tmp_path / "y*.csv").y
        whole = lazy.persist()
        for X, y in [(whole[["a"]], whole.y), dask.persist(plain[["a"]], plain.y), read_apart]:
            np.testing.assert_allclose(model.calibrate(X, y).ranking_.scores, expected, atol=1e-12)


def test_answers_can_be_assigned_to_a_merged_frame():
    table = rows(2000)
    model = cn.InductiveRegressor(Ridge()).fit(table[["a"]], table.y)
    with dask.config.set(ON_THREADS):
        lazy = merged(table)
        answered = lazy.assign(centre=model.predict_frame(lazy)["prediction"])
        found = answered[["index", "centre"]].compute().sort_values("index")
    np.testing.assert_allclose(found.centre, model.predict(table.sort_index()[["a"]]))


def test_rows_that_do_not_line_up_and_rows_that_were_trained_on(client):
    table = rows(400)
    lazy, backwards = partitioned(table, [200]), partitioned(table[::-1], [200])
    model = cn.InductiveRegressor(Ridge()).fit(table[["a"]], table.y)
    with pytest.raises(ValueError, match="hold different rows"):
        model.calibrate(lazy[["a"]], backwards.y)
    with pytest.raises(ValueError, match="trained on"):
        model.calibrate(lazy[["a"]], lazy.y)


@pytest.mark.parametrize("labels", [[0, 1, 2], ["x", "y", "z"], [False, True, True]])
def test_a_classifiers_lazy_frame_writes_to_parquet(client, labels, tmp_path):
    table = rows(300, labels=True)
    X, y = table[list("abc")], pd.Series(labels)[table.y].reset_index(drop=True)
    model = cn.InductiveClassifier(LogisticRegression(), random_state=0).fit(X, y)
    model.predict_frame(partitioned(X, [0, 100]), event={labels[0]}).to_parquet(tmp_path / "out")
    found = pd.read_parquet(tmp_path / "out").to_numpy().tolist()
    assert found == model.predict_frame(X, event={labels[0]}).to_numpy().tolist()
