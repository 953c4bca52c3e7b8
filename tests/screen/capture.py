"""Print the demo's screen as text.

usage: capture.py SANDAUDIT [WIDTHxHEIGHT]
"""
import re
import sys
from pathlib import Path

from terminal import Terminal, command_line


def main() -> None:
    size = re.fullmatch(r"(\d+)x(\d+)", sys.argv[2] if len(sys.argv) == 3 else "110x26")
    if not size or len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    terminal = Terminal(command_line(Path(sys.argv[1]).resolve(), "--demo"), Path.cwd(), (int(size[1]), int(size[2])))
    try:
        print(terminal.shows("WORKLOAD", "? help"), end="")
    finally:
        terminal.close()


if __name__ == "__main__":
    main()
