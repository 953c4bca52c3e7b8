import pytest

from terminal import Terminal, command_line


@pytest.fixture
def shell(tmp_path):
    """Runs a shell command in a terminal. One that the test leaves running must quit cleanly, with no leak."""
    terminals = []

    def start(command, size=(80, 24)):
        terminals.append(Terminal(command, tmp_path, size))
        return terminals[-1]

    yield start
    try:
        for terminal in terminals:
            if not terminal.has_ended():
                terminal.press("C-c")
                assert terminal.status() == 0, terminal.transcript()
            if not terminal.was_killed:
                terminal.assert_restored()
    finally:
        for terminal in terminals:
            terminal.close()


@pytest.fixture
def screen(shell, sandaudit):
    """Opens the screen and waits for the first view."""
    def start(*args, size=(80, 24), env=()):
        terminal = shell(command_line("env", "USER=auditor", *env, sandaudit.path, *args), size)
        terminal.shows("? help")
        return terminal

    return start
