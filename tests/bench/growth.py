"""Check that awkward clusters cost no more than their size: four times the objects, about four times the time.

usage: growth.py SANDAUDIT

Exits 1 if a ratio misses its target. What grows quadratically tends to sixteen.
"""
import json
import os
import sys
import tempfile
from pathlib import Path

from measuring import Cost, conclude, judge, measure, take_turns
from shapes import many_bindings, one_namespace, unlike_pods

SHAPES = ((one_namespace, 5000, "workloads and a fifth as many policies in one namespace"),
          (many_bindings, 10000, "bindings, each to a role of its own"),
          (unlike_pods, 16000, "pods that all differ"))
COMMANDS = (["scan", "-o", "json"], ["fix", "--up-to", "aggressive"])
ROUNDS = 3
MOST_GROWTH = 6


def compare(program: str, command: list[str], small: Path, large: Path) -> None:
    def run(path: Path) -> Cost:
        return measure([program, *command, "-f", str(path)], Path(os.devnull))

    quarter, whole = take_turns(ROUNDS, {f"{command[0]}, a quarter": lambda: run(small), command[0]: lambda: run(large)})
    judge(f"growth of {command[0]}'s time", whole.seconds / quarter.seconds, MOST_GROWTH)
    judge(f"growth of {command[0]}'s memory", whole.mebibytes / quarter.mebibytes, MOST_GROWTH)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.json"), Path(folder, "large.json")
        for shape, size, words in SHAPES:
            print(size, words, flush=True)
            for path, count in ((small, size // 4), (large, size)):
                path.write_text("\n".join(map(json.dumps, shape(count))))
            for command in COMMANDS:
                compare(sys.argv[1], command, small, large)
    conclude()


if __name__ == "__main__":
    main()
