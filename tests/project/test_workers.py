"""The local pool and a Dask cluster on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import distributed
import psutil
import pytest

from refactorscore.errors import UsageError
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.project.checker import Checker
from refactorscore.project.runner import cluster
from refactorscore.project.runner.launch import open_workers
from refactorscore.project.runner.workers import DIED, Failed
from refactorscore.project.workspace import tasks
from refactorscore.project.workspace.discovery import discover
from refactorscore_model.cli import main as model_command
from support import chores
from support.checking import magic
from support.samples import EXAMPLES

WITH_CHORES = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
FILES = {
    f"{repository}/{name}": f"// {repository}\n{text}"
    for repository in "abc"
    for name, text in EXAMPLES.items()
}


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def started(*command, **options):
    with subprocess.Popen([sys.executable, *command], env=WITH_CHORES, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_pool_outlives_errors_and_dead_workers(tmp_path):
    once = tmp_path / "died once"
    with open_workers(2) as workers:
        results = dict(workers.map(chores.multiply, 3, [1, "raise", "die", once, 2]))
        assert results == {
            1: 3,
            2: 6,
            once: "survived",
            "die": DIED,
            "raise": Failed("internal error: ZeroDivisionError: on purpose"),
        }
        assert dict(workers.map(chores.multiply, 5, [1, 2])) == {1: 5, 2: 10}
        with pytest.raises(UsageError, match="bad input"):
            list(workers.map(chores.multiply, 5, ["usage"]))


def test_the_pool_gives_the_same_results_and_imports_nothing_from_the_project(project, monkeypatch):
    monkeypatch.setattr(tasks, "_BYTES_WORTH_A_PROCESS", 0)
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    project.write(
        {**FILES, "pickle.py": "open('imported', 'w')", "multiprocessing.py": "open('imported', 'w')"}
    )
    alone = project.graded("--jobs", 1, "--no-cache", "--line-scores")
    monkeypatch.setattr(tasks, "InProcess", None)
    assert project.graded("--jobs", 2, "--line-scores") == alone
    assert len(alone.paths) == len(FILES)
    assert not Path("imported").exists()


WAITING = """
import signal, sys
from refactorscore.project.runner.launch import open_workers
from support import chores
# A shell starts a background job with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with open_workers(2) as workers:
        list(workers.map(chores.announce_and_wait, sys.argv[1], [1, 2]))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_no_worker_outlives_its_parent(tmp_path, how):
    with started("-c", WAITING, tmp_path, start_new_session=True, stderr=subprocess.PIPE) as parent:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        children = psutil.Process(parent.pid).children()
        os.killpg(parent.pid, signal.SIGINT) if how == "Ctrl-C" else parent.kill()
        assert parent.communicate()[1] == b""
    assert parent.returncode == (130 if how == "Ctrl-C" else -signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, children)))


def test_ctrl_c_while_writing_leaves_the_old_baseline_and_no_other_file(project, monkeypatch):
    project.write({"a.c": "int a;\n"})
    project.smells("--no-cache", "--write-baseline", "b.json")
    old = Path("b.json").read_text()
    project.write({"a.c": magic()})

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "chmod", interrupt)
    run = project.smells("--no-cache", "--write-baseline", "b.json")
    assert (run.status, run.out, run.err) == (130, "", "")
    assert sorted(path.name for path in Path().iterdir()) == ["a.c", "b.json"]
    assert Path("b.json").read_text() == old


@pytest.fixture
def two_workers(tmp_path):
    """The scheduler's address, and the workers' processes. They start in a folder of their own."""
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0"
    ) as local:
        command = ("-m", "distributed.cli.dask_worker", local.scheduler_address, "--host=127.0.0.1")
        command += ("--nthreads=2", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
        options = {"cwd": tmp_path, "stderr": subprocess.DEVNULL}
        with started(*command, **options) as first, started(*command, **options) as second:
            wait_until(lambda: len(local.scheduler.workers) == 2)
            yield local.scheduler_address, (first, second)


def shards(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(project, two_workers, monkeypatch):
    address, processes = two_workers
    project.commit(FILES)
    project.write({"a/inventory.c": FILES["a/inventory.c"].replace("        line_number++;\n", "")})
    project.git("commit", "-qam", "Refactor the import")
    project.git("clone", "-q", ".", "../second")

    local = project.graded("a", "b", "../second", "--no-cache", "--line-scores")
    assert (
        project.graded("a", "b", "../second", "--no-cache", "--line-scores", "--scheduler", address) == local
    )

    for out, where in [("here", ["--jobs", "1"]), ("there", ["--scheduler", address])]:
        assert model_command(["mine", ".", "../second", "--out", f"../{out}", *where]) == 0
    assert shards(Path("../there")) == shards(Path("../here")) != {}

    def kill_a_worker(step, done, total):
        if (step, done) == ("Checking", 1):
            processes[0].kill()

    sources, bundle = discover([Path()])[0], load_bundle(DEFAULT_BUNDLE)
    with open_workers(scheduler=address) as workers:
        remote = Checker(bundle, workers=workers, progress=kill_a_worker).check(sources)
        assert processes[0].wait() == -signal.SIGKILL
        assert remote == Checker(bundle).check(sources)
        monkeypatch.setattr(cluster, "code_digest", lambda: "another release")
        with pytest.raises(UsageError, match="install the same release"):
            list(workers.map(chores.multiply, 2, [1]))
        processes[1].kill()
        processes[1].wait()
        monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0.1)
        with pytest.raises(UsageError, match="has no workers"):
            list(workers.map(chores.multiply, 2, [1]))


def test_mining_outlives_a_killed_worker(project, two_workers, monkeypatch):
    address, processes = two_workers
    project.commit(FILES)
    project.write({"a/inventory.c": FILES["a/inventory.c"].replace("        line_number++;\n", "")})
    project.git("commit", "-qam", "Refactor the import")
    clones = [f"../clone{number}" for number in range(12)]
    for clone in clones:
        project.git("clone", "-q", ".", clone)
    assert model_command(["mine", *clones, "--out", "../here", "--jobs", "1"]) == 0

    def kill_after_the_first(outcomes, **_):
        yield next(outcomes)
        processes[0].kill()
        yield from outcomes

    monkeypatch.setattr("refactorscore_model.mining.command.tqdm", kill_after_the_first)
    assert model_command(["mine", *clones, "--out", "../there", "--scheduler", address]) == 0
    assert processes[0].wait() == -signal.SIGKILL
    assert shards(Path("../there")) == shards(Path("../here")) != {}


def test_a_bad_scheduler_address_is_one_message(project):
    run = project.check("--scheduler", "nonsense://127.0.0.1")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert "cannot reach the Dask scheduler" in run.err
