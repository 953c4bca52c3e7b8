"""What the screen says when it cannot see all of a live cluster."""
from contextlib import closing

from screen.terminal import Terminal, command_line


def test_few_rights_withhold_the_grade_and_name_the_grant(sandaudit, config, tmp_path):
    command = command_line(sandaudit.path, "--kubeconfig", config("tenant", namespace="guarded"))
    with closing(Terminal(command, tmp_path, (120, 100))) as terminal:
        header = terminal.shows("job/task", "? help").splitlines()[0]
        assert "kinds unseen" in header and "? 1" in header
        terminal.press("!")
        terminal.shows("grant list on runtimeclasses.node.k8s.io", "read in guarded")
        terminal.press("C-c")
        assert terminal.status() == 0


def test_a_lost_server_is_a_problem_until_it_is_back(plane, sandaudit, config, tmp_path):
    with closing(Terminal(command_line(sandaudit.path, "--kubeconfig", config()), tmp_path)) as terminal:
        terminal.shows("deploy/runner", "? help", without="unseen")
        plane.stop_server()
        try:
            terminal.shows("reconnecting, data ", "s old", "kinds unseen", "deploy/runner")
        finally:
            plane.start_server()
        terminal.shows("deploy/runner", without="unseen")
        assert "reconnecting" not in terminal.text()
        terminal.press("C-r")
        terminal.shows("refreshed", "deploy/runner", without="problem")
        terminal.press("C-c")
        assert terminal.status() == 0
