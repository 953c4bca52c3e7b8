"""Output that nobody reads to the end, and output that does not fit."""
import os
import resource
import socket
import subprocess

import pytest

DEMO = "--demo -n research"
COMMANDS = [
    *(f"scan {DEMO} -o {form}" for form in ("table", "json", "sarif", "html", "markdown", "junit")),
    *(f"fix {DEMO} -o {form}" for form in ("patch", "diff", "json")), "fix -f pod.yaml -o yaml",
    DEMO, f"snapshot {DEMO}", "diff pod.yaml pod.yaml", f"probe deploy/code-runner {DEMO}", "scaffold lab", "explain",
    "rbac", "--help", "--version"]
POD = """apiVersion: v1
kind: Pod
metadata: {name: runner, labels: {sandaudit/role: sandbox}}
spec: {containers: [{name: main, image: "runner:1"}]}
"""
LOST = "sandaudit: the output could not be written in full: "


@pytest.fixture
def run(sandaudit, tmp_path):
    (tmp_path / "pod.yaml").write_text(POD)

    def start(command, output, most_bytes=resource.RLIM_INFINITY, errors=subprocess.PIPE):
        return subprocess.run([sandaudit.path, *command.split()], stdout=output, stderr=errors, text=True, cwd=tmp_path,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)))

    return start


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_changes_nothing_but_a_full_disk_is_an_error(run, closed_pipe, tmp_path, command):
    whole = run(command, subprocess.PIPE)
    unread = run(command, closed_pipe)
    assert (whole.returncode, unread.returncode, unread.stderr) == (0, 0, whole.stderr)
    with open("/dev/full", "w") as device:
        full = run(command, device)
    assert (full.returncode, full.stderr) == (2, whole.stderr + LOST + "No space left on device\n")
    with open(tmp_path / "out", "w") as file:
        short = run(command, file, most_bytes=len(whole.stdout.encode()) - 1)
    assert (short.returncode, short.stderr) == (2, whole.stderr + LOST + "File too large\n")


@pytest.mark.parametrize("command, status", [(f"scan {DEMO} --fail-on high", 1), ("scan -f pod.yaml -f missing", 2)])
def test_a_closed_pipe_hides_no_failure(run, closed_pipe, command, status):
    done = run(command, closed_pipe)
    assert done.returncode == status and done.stderr and LOST not in done.stderr
    assert run(command, closed_pipe, errors=closed_pipe).returncode == status


def test_a_reader_may_leave_in_the_middle(sandaudit):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", '"$0" scan --demo -o json --fail-on high | head -n 1',
                           sandaudit.path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "{\n") and LOST not in done.stderr


def test_some_shells_make_their_pipes_of_sockets(run):
    ours, theirs = socket.socketpair()
    ours.close()
    with theirs:
        done = run("explain", theirs)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_pipe_that_refuses_more_while_its_reader_waits_is_an_error(run):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with open(reading), open(writing, "w") as output:
        done = run("scan --demo -o json", output)
    assert done.returncode == 2 and LOST in done.stderr


def test_closed_remarks_do_not_excuse_a_full_disk(run, closed_pipe):
    with open("/dev/full", "w") as device:
        assert run(f"scan {DEMO} --fail-on high", device, errors=closed_pipe).returncode == 2


def test_a_bundle_that_does_not_fit_is_taken_back(run, tmp_path):
    assert run("fix -f pod.yaml --out-dir whole", subprocess.PIPE).returncode == 0
    largest = max(path.stat().st_size for path in (tmp_path / "whole").rglob("*") if path.is_file())
    for most_bytes in (0, largest - 1):
        done = run("fix -f pod.yaml --out-dir short", subprocess.PIPE, most_bytes)
        assert done.returncode == 2 and "File too large" in done.stderr
        assert sorted(path.name for path in tmp_path.iterdir()) == ["pod.yaml", "whole"]
