"""What the other screen tests take for granted."""
import sys
from contextlib import closing

from terminal import Terminal, command_line

SLOW_ECHO = """
import os, time, tty
tty.setcbreak(0)
print("ready", flush=True)
while key := os.read(0, 1):
    done = time.process_time() + 0.1
    while time.process_time() < done:
        pass
    os.write(1, key)
"""


def test_the_screen_is_not_read_between_two_keys(tmp_path):
    with closing(Terminal(command_line(sys.executable, "-c", SLOW_ECHO), tmp_path)) as terminal:
        terminal.shows("ready")
        terminal.press("1", "2", "3")
        assert terminal.shows("1").split() == ["ready", "123"]
