"""A real scheduler and two worker processes, on 127.0.0.1."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from core.autopilot import trial
from core.autopilot.search import autopilot
from core.evaluation import engine
from core.evaluation.engine import cross_validate_all
from core.evaluation.evaluate import evaluate
from core.export import bundle
from core.export.bundle import build_bundle
from core.export.deliver import deliver
from core.jobs import pool
from core.jobs.processes import end_children
from core.jobs.runner import Runner
from core.pipeline.fit import fit_recipe
from core.pipeline.model import fit_model
from core.tuning.search import search
from foldwise.cli import main
from tests.support import ROOT, example, pipeline_of, prepared, raw_example, step

SPACE = {"scale.method": ["standard", "minmax", "robust"], "model.C": [0.01, 0.1, 1]}


def wine(**fields):
    return prepared(example("wine"), **{"target": "cultivar", "steps": [step("scale")], "cv": {"folds": 3}, **fields})


def scores(found):
    return {trial.number: (trial.params, trial.scores["log_loss"].folds) for trial in found.trials}


def test_other_cores_give_the_same_scores(monkeypatch):
    dataset, made = wine()
    here = cross_validate_all(dataset, [made], folds := dataset.folds(made.cv, []))[0].cv("log_loss")
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(pool, "WORTH_STARTING", 0)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    before = set(psutil.Process().children())
    assert cross_validate_all(dataset, [made], folds)[0].cv("log_loss") == here
    assert len(set(psutil.Process().children()) - before) >= 2

    alone = deliver(dataset, made).bundle
    monkeypatch.setattr(engine, "HEAVY_ROWS", 0)  # now the final fit runs here, beside the folds
    shares = []
    monkeypatch.setattr(bundle, "fit_recipe", lambda *given: shares.append("final") or fit_recipe(*given))
    beside = deliver(dataset, made, progress=lambda share, doing: shares.append(share)).bundle
    assert shares[:2] == [0, "final"] and shares.count("final") == 1
    assert beside.evaluation.cv("log_loss") == here
    assert pipeline_of(beside)[-1].coef_ == pytest.approx(pipeline_of(alone)[-1].coef_)


@contextmanager
def documented_cluster(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, environment = f"tcp://127.0.0.1:{port}", {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder)}
    started = [
        subprocess.Popen([sys.executable, "-m", "foldwise", *command, "--host", "127.0.0.1"], cwd=ROOT, env=environment)
        for command in (["scheduler", "--port", str(port)], ["worker", address, "--processes", "2"])
    ]
    try:
        yield address
    finally:
        for process in started:
            end_children(process.pid, and_itself=True)
            process.wait()


@pytest.mark.slow
def test_a_cluster_does_the_work_survives_losing_a_worker_and_stops_on_cancel(monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    dataset, made = wine(search={"space": SPACE})
    local, bundle = search(dataset, made), build_bundle(dataset, made)
    with documented_cluster(tmp_path) as address, distributed.Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        assert not client.amm.running()
        monkeypatch.setenv("FOLDWISE_SCHEDULER", address)
        with monkeypatch.context() as patched:
            patched.setattr("core.evaluation.engine.Fitter", None)  # so no fold can be fitted in this process
            assert evaluate(dataset, made).to_data() == bundle.evaluation.to_data()

        bundle.write(tmp_path / "b")
        (tmp_path / "in").mkdir()
        for name in ("one.csv", "two.csv"):
            raw_example("wine").to_csv(tmp_path / "in" / name, index=False)
        with monkeypatch.context() as patched:
            patched.setattr("core.export.scoring.stream.Scorer", None)
            assert main(["predict", str(tmp_path / "b"), str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
        assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["one.csv", "two.csv"]

        with monkeypatch.context() as patched:
            fits = []
            patched.setattr(trial, "fit_model", lambda *given: fits.append(1) or fit_model(*given))
            piloted = autopilot(dataset, made, 3600, most=4)
        assert len(fits) == 3 and [each.problem for each in piloted.entries] == [None] * 4  # the first is fitted here

        victims = list(client.run(os.getpid).values())[:1]

        def killing(share, doing):
            if 0 < share < 1 and victims:
                psutil.Process(victims.pop()).kill()

        assert scores(search(dataset, made, killing)) == scores(local)
        assert not victims

        runner = Runner(1)
        job = runner.submit(search, dataset, made.but(search={"kind": "random", "candidates": 2000}))
        while job.active and not job.pieces:
            time.sleep(0.05)
        job.cancel()
        runner.close()
        for _ in range(300):
            if not (waiting := client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))):
                break
            time.sleep(0.1)
        assert (job.state, waiting) == ("cancelled", 0)
        assert 0 < len(job.pieces) < 2000


def test_a_scheduler_that_is_not_there_is_a_clear_error(tmp_path, monkeypatch, capsys):
    pytest.importorskip("distributed", reason="needs the dask extra")
    monkeypatch.setenv("FOLDWISE_SCHEDULER", "")  # so that the flag's value is taken back afterwards
    monkeypatch.setattr("core.jobs.cluster._PATIENCE", 0.5)
    raw_example("wine").to_csv(tmp_path / "wine.csv", index=False)
    with socket.socket() as ours:  # held, so that the port is nobody else's, and never listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        fit = ["fit", str(tmp_path / "wine.csv"), "--target", "cultivar", "--out", str(tmp_path)]
        assert main([*fit, "--scheduler", address]) == 2
    assert f"The Dask scheduler at “{address}” does not answer" in capsys.readouterr().err
