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
    jobs, submit = [], runner.submit
    runner.submit = lambda *given: jobs.append(submit(*given)) or jobs[-1]
    yield runner
    for job in jobs:  # or a test that fails would wait for its endless job
        job.cancel()
    runner.close()


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ended(job):
    assert job.wait(300)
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
    assert (job.state, job.pieces, gone(worker)) == ("cancelled", ["a piece"], True)
    until(lambda: gone(child))
    assert ended(waiting).result[0] == 2
    assert dropped.share == 0


def test_failures_become_messages_and_the_runner_recovers(runner):
    assert ended(runner.submit(work.mistaken)).error == "Step 2 cannot apply."
    assert "ended before it finished" in ended(runner.submit(work.crash)).error
    assert "unexpectedly (TypeError)" in ended(runner.submit(work.add, 1, "a")).error
    assert ended(runner.submit(work.add, 1, 1)).state == "done"


def test_a_job_can_be_cancelled_while_its_worker_starts(runner):
    job = runner.submit(work.add, bytes(10_000_000), b"")
    until(lambda: job.state != "queued")
    job.cancel()
    assert ended(runner.submit(work.add, 1, 1)).result[0] == 2


def test_the_other_cores_stop_when_their_worker_dies(runner):
    job = runner.submit(work.on_other_cores)
    until(lambda: job.share == 0.5)
    worker, child = map(int, job.doing.split())
    assert worker != child
    psutil.Process(worker).kill()
    assert "ended before it finished" in ended(job).error
    until(lambda: gone(child))


# It has no `if __name__ == "__main__"`, as a Streamlit page has none.
SERVER = """
import sys, time
sys.path.insert(0, sys.argv[1])
from core.jobs.runner import Runner
from tests.jobs import work
job = Runner(workers=1).submit(getattr(work, sys.argv[2]))
while job.active and job.share == 0:
    time.sleep(0.02)
print(job.error or job.doing, flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("job", "killed"), [("endless", True), ("on_other_cores", True), ("on_other_cores", False)])
def test_no_process_outlives_the_server_wherever_it_was_started(job, killed, tmp_path):
    (tmp_path / "server.py").write_text(SERVER, encoding="utf-8")
    for name in ("tests", "core"):  # a user's own folders, which a worker must not take for ours
        (tmp_path / "here" / name).mkdir(parents=True)
        (tmp_path / "here" / name / "__init__.py").write_text("raise ImportError", encoding="utf-8")
    command = [sys.executable, tmp_path / "server.py", ROOT, job]
    with subprocess.Popen(command, cwd=tmp_path / "here", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        busy = set(map(int, server.stdout.readline().split()))
        family = {child.pid for child in psutil.Process(server.pid).children(recursive=True)}
        assert len(busy & family) == 2
        if killed:
            server.kill()
    assert killed or server.returncode == 0
    until(lambda: all(map(gone, family)))


def test_owners_take_turns():
    turns = Turns()
    for owner, item in ("a1", "a2", "a3", "b1", "c1", "b2"):
        turns.put(owner, owner + item)
    turns.close()
    assert list(iter(turns.get, None)) == ["a1", "b1", "c1", "a2", "b2", "a3"]
