"""What the benchmarks share: an environment that reaches nothing, timing, and ratios against their targets."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

for name in [name for name in os.environ if name.startswith("KUBERNETES_SERVICE_") or name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ.update(KUBECONFIG=os.devnull, XDG_CONFIG_HOME=os.devnull)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


HEADINGS = ("wall s", "CPU s", "peak MiB")
missed: list[str] = []


def measure(command: list[str], output: Path, piped_from: Path | None = None) -> Cost:
    # Through time(1): a child forked from here would start with this process's peak memory as its own.
    with tempfile.NamedTemporaryFile("r") as usage, output.open("wb") as out, \
            subprocess.Popen(["cat", piped_from or os.devnull], stdout=subprocess.PIPE) as source:
        started = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "-o", usage.name, *command], stdin=source.stdout,
                              stdout=out, stderr=subprocess.PIPE, text=True)
        wall = time.perf_counter() - started
        if done.returncode:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
        user, system, kibibytes = map(float, usage.read().split())
    return Cost(wall, user + system, kibibytes / 1024)


def print_row(name: str, cells: list[str]) -> None:
    print(f"  {name:<34}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def take_turns(rounds: int, runs: dict[str, Callable[[], Cost]]) -> list[Cost]:
    """Prints and returns the median of each. They take turns, so that all meet the same machine."""
    results = [[run() for run in runs.values()] for _ in range(rounds)]
    medians = [Cost(*map(statistics.median, zip(*costs))) for costs in zip(*results)]
    print_row(f"median of {rounds}", list(HEADINGS))
    for name, cost in zip(runs, medians):
        print_row(name, [f"{value:.2f}" for value in cost])
    return medians


def judge(what: str, ratio: float, most: float) -> None:
    print(f"  {what}: {ratio:.3g}; target: at most {most:.3g}{'' if ratio <= most else '  MISSED'}", flush=True)
    if ratio > most:
        missed.append(what)


def conclude() -> None:
    if missed:
        sys.exit("missed the target for " + ", ".join(missed))
