import subprocess
import sys
import time

import psutil
import pytest

from core.jobs.runner import Runner
from core.jobs.turns import Turns
from tests.jobs import work
from tests.support import ROOT


@pytest.fixture
def runner():
    runner = Runner(workers=1)
    yield runner
    runner.close()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ended(job):
    assert job.wait(60)
    return job


def test_a_worker_stays_warm_between_jobs(runner):
    first, second = (ended(runner.submit(work.add, n, 1)).result for n in (1, 2))
    assert (first[0], second[0]) == (2, 3)
    assert first[1] == second[1] != psutil.Process().pid


def test_a_table_is_sent_once_and_leaves_the_worker_when_the_server_drops_it(tmp_path):
    runner, tables = Runner(workers=2), {name: work.Table(tmp_path / name) for name in "ab"}
    for name in "abbaab":
        assert ended(runner.submit(work.name_of, tables[name])).result == name
        until(lambda: len(runner._idle) == 2)
    assert [table.copies for table in tables.values()] == [1, 1]
    del tables["a"]
    until((tmp_path / "a").exists)
    assert not (tmp_path / "b").exists()
    runner.close()


def test_cancel_ends_the_worker_with_its_children_and_the_queue_goes_on(runner):
    job, dropped, waiting = runner.submit(work.endless), runner.submit(work.endless), runner.submit(work.add, 1, 1)
    until(lambda: job.share == 0.5)
    worker, child = map(int, job.doing.split())
    assert waiting.state == "queued"
    dropped.cancel()
    job.cancel()
    assert (job.state, gone(worker)) == ("cancelled", True)
    until(lambda: gone(child))
    assert ended(waiting).result[0] == 2
    assert dropped.share == 0


def test_failures_become_messages_and_the_runner_recovers(runner):
    assert ended(runner.submit(work.mistaken)).error == "Step 2 cannot apply."
    assert "ended before it finished" in ended(runner.submit(work.crash)).error
    assert "unexpectedly (TypeError)" in ended(runner.submit(work.add, 1, "a")).error
    assert ended(runner.submit(work.add, 1, 1)).state == "done"


def test_a_busy_worker_ends_when_its_server_is_killed():
    script = """
import time
from core.jobs.runner import Runner
from tests.jobs import work
job = Runner(workers=1).submit(work.endless)
while job.share == 0:
    time.sleep(0.02)
print(job.doing, flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        pids = list(map(int, server.stdout.readline().split()))
        assert [gone(pid) for pid in pids] == [False, False]
        server.kill()
    until(lambda: all(map(gone, pids)))


def test_owners_take_turns():
    turns = Turns()
    for owner, item in ("a1", "a2", "a3", "b1", "c1", "b2"):
        turns.put(owner, owner + item)
    turns.close()
    assert list(iter(turns.get, None)) == ["a1", "b1", "c1", "a2", "b2", "a3"]
