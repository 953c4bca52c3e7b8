"""Loading beside the interface, and reading the source again."""
import json
import os
import signal

from scenery import cursor_reaches, deployment, selected, write
from terminal import command_line


def test_progress_shows_while_input_trickles_in(shell, sandaudit, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    terminal = shell(command_line(sandaudit.path, "-f", "-") + " <pipe")
    with open(tmp_path / "pipe", "w") as pipe:
        terminal.shows("loading", "esc cancel")
        for n in range(5000):
            metadata = {"name": f"team-{n}", "annotations": {"about": "x" * 1000}}
            print(json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}), file=pipe)
        pipe.flush()
        terminal.shows(" objects")
        print(json.dumps(deployment("last")), file=pipe)
    terminal.shows("deploy/last")
    terminal.press("C-r")
    terminal.shows("a pipe cannot be read twice")


def test_a_stalled_load_can_be_cancelled(shell, sandaudit, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    terminal = shell(command_line(sandaudit.path, "-f", "-") + " <pipe")
    with open(tmp_path / "pipe", "w"):
        terminal.shows("loading")
        terminal.press("Escape")
        assert terminal.status() == 2
    terminal.shows("cancelled before anything was audited")


def test_ctrl_c_interrupts_a_load(shell, sandaudit, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    terminal = shell(command_line(sandaudit.path, "-f", "pipe"))
    terminal.shows("loading")
    terminal.press("C-c")
    assert terminal.status() == 128 + signal.SIGINT


def test_a_load_that_fails_says_why_after_the_screen(shell, sandaudit):
    terminal = shell(command_line(sandaudit.path, "-f", "missing.yaml"))
    assert terminal.status() == 2
    terminal.shows("sandaudit: ", "missing.yaml")


def test_the_keyboard_is_not_read_as_a_file(shell, sandaudit):
    terminal = shell(command_line(sandaudit.path, "-f", "-"))
    assert terminal.status() == 2
    terminal.shows("pipe the objects in")


def test_the_cursor_stays_on_its_workload(screen, tmp_path):
    path = write(tmp_path / "lab.json", deployment("b"), deployment("c"))
    terminal = screen("-f", path)
    terminal.press("j")
    cursor_reaches(terminal, "deploy/c")
    write(path, deployment("a", hostPID=True), deployment("b"), deployment("c"))
    terminal.press("C-r")
    terminal.shows("deploy/a", " 3/3 ")
    assert "deploy/c" in selected(terminal)


def test_an_open_finding_follows_its_workload_until_that_is_gone(screen, tmp_path):
    path = write(tmp_path / "lab.json", deployment("runner"))
    terminal = screen("-f", path)
    terminal.press("Enter")
    terminal.enter("/host-namespaces")
    terminal.press("Enter")
    terminal.shows("✓ pass", "Why it matters")
    write(path, deployment("runner", hostPID=True))
    terminal.press("C-r")
    terminal.shows("✗ fail", "hostPID: true")
    write(path, deployment("other"))
    terminal.press("C-r")
    terminal.shows("No longer in the audit", "hostPID: true")


def test_a_failed_refresh_marks_the_screen_stale_until_one_succeeds(screen, tmp_path):
    path = write(tmp_path / "lab.json", deployment("runner"))
    terminal = screen("-f", "lab.json")
    path.unlink()
    terminal.press("C-r")
    terminal.shows("! stale", "deploy/runner")
    terminal.press("j")
    terminal.shows("! stale", without="No such file")
    write(path, deployment("again"))
    terminal.press("C-r")
    terminal.shows("deploy/again", without="stale")
