"""Compare a whole audit of a large dump with jq merely counting its items.

usage: dump.py SANDAUDIT

The two take turns, so that both meet the same machine. Exits 1 if the answers are wrong or a ratio misses its target.
"""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from synthetic import write_dump

PODS = 15000
ROUNDS = 5
MOST_AUDITS_PER_PLAN = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


HEADINGS = ("wall s", "CPU s", "peak MiB")
TARGET_RATIOS = Cost(seconds=1.0, cpu_seconds=1.0, mebibytes=0.5)


def measure(command: list[str], output: Path) -> Cost:
    # Through time(1): a child forked from here would start with this process's peak memory as its own.
    with tempfile.NamedTemporaryFile("r") as usage, output.open("wb") as out:
        done = subprocess.run(["/usr/bin/time", "-f", "%e %U %S %M", "-o", usage.name, *command], stdout=out,
                              stderr=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
        wall, user, system, kibibytes = map(float, usage.read().split())
    return Cost(wall, user + system, kibibytes / 1024)


def check_answers(report: Path) -> None:
    workloads = json.loads(report.read_text())["workloads"]
    sandboxes = sum(workload["role"] == "sandbox" for workload in workloads)
    failures = sum(finding["check"] == "runtime-class" and finding["status"] == "fail"
                   for workload in workloads for finding in workload["findings"])
    if (len(workloads), sandboxes, failures) != (PODS // 5, PODS // 5, PODS // 10):
        sys.exit(f"wrong answers: {len(workloads)} workloads, {sandboxes} sandboxes, {failures} fail runtime-class")


def print_row(name: str, cells: list[str]) -> None:
    print(f"  {name:<24}" + "".join(f"{cell:>10}" for cell in cells))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        dump, output = Path(folder, "dump.json"), Path(folder, "output")
        with dump.open("w") as out:
            write_dump(PODS, out)
        print(f"A dump of {PODS} pods, {dump.stat().st_size / 1e6:.0f} MB; medians of {ROUNDS} runs", flush=True)
        our_runs, their_runs, plan_runs = [], [], []
        for _ in range(ROUNDS):
            their_runs.append(measure(["jq", ".items|length", str(dump)], output))
            our_runs.append(measure([sys.argv[1], "scan", "-o", "json", "-f", str(dump)], output))
            check_answers(output)
            plan_runs.append(measure([sys.argv[1], "fix", "--up-to", "aggressive", "-f", str(dump)], output))
    ours, theirs, plan = (Cost(*map(statistics.median, zip(*runs))) for runs in (our_runs, their_runs, plan_runs))
    ratios = Cost(*(our / their for our, their in zip(ours, theirs)))
    print_row("", list(HEADINGS))
    for name, cost in (("jq '.items|length'", theirs), ("sandaudit scan -o json", ours), ("ratio", ratios),
                       ("target: below", TARGET_RATIOS)):
        print_row(name, [f"{value:.2f}" for value in cost])
    missed = [heading for heading, ratio, target in zip(HEADINGS, ratios, TARGET_RATIOS) if ratio >= target]
    print_row("sandaudit fix", [f"{value:.2f}" for value in plan])
    print(f"  fix, with its own audit, takes {plan.seconds / ours.seconds:.2f} times as long as scan; "
          f"target: at most {MOST_AUDITS_PER_PLAN}")
    missed += ["fix"] * (plan.seconds > MOST_AUDITS_PER_PLAN * ours.seconds)
    if missed:
        sys.exit("missed the target for " + ", ".join(missed))


if __name__ == "__main__":
    main()
