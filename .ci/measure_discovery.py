"""Measure discovery on a folder of manifests whose workloads are labelled in its labels.tsv.

usage: measure_discovery.py SANDAUDIT CORPUS_FOLDER
"""
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROLES = ("sandbox", "agent", "tool-server", "spawner")
OTHER = "not-agent"
OUTCOMES = (*ROLES, "candidate", "ordinary")
LEAST_SCORED = 0.90
LEAST_LISTED = 0.97
MOST_OTHERS_SCORED = 2


@dataclass(frozen=True)
class Result:
    where: str
    label: str
    outcome: str
    built_in: bool


def outcome_in(report: dict[str, Any], row: dict[str, str]) -> str:
    def is_row(entry: dict[str, Any]) -> bool:
        return (entry["kind"], entry["namespace"], entry["name"]) == (row["kind"], row["namespace"] or "default",
                                                                      row["name"])

    roles = [workload["role"] for workload in report["workloads"] if is_row(workload)]
    return roles[0] if roles else "candidate" if any(map(is_row, report["candidates"])) else "ordinary"


def measure(program: str, corpus: Path, products: bool) -> list[Result]:
    with open(corpus / "labels.tsv", newline="") as labels:
        rows = [row for row in csv.DictReader(labels, delimiter="\t") if row["label"] != "unclear"]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        json.dump({"version": 1, "discovery": {"products": products}}, config)
        config.flush()
        scan = [program, "scan", "-o", "json", "--config", config.name, "-f"]
        reports = {file: json.loads(subprocess.run([*scan, corpus / file], capture_output=True, check=True).stdout)
                   for file in {row["file"] for row in rows}}
    built_in = ("Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob")
    return [Result(f"{row['file']} {row['kind']}/{row['name']}", row["label"], outcome_in(reports[row["file"]], row),
                   row["kind"] in built_in) for row in rows]


def share(results: list[Result], outcomes: tuple[str, ...]) -> tuple[int, int]:
    return sum(result.outcome in outcomes for result in results), len(results)


def show(title: str, results: list[Result]) -> list[bool]:
    """Prints the figures, and returns whether each target is met."""
    agents = [result for result in results if result.label != OTHER]
    others = [result for result in results if result.label == OTHER]
    figures = {
        "agent workloads scored": share(agents, ROLES),
        "  of built-in kinds alone": share([result for result in agents if result.built_in], ROLES),
        "scored or candidates": share(agents, (*ROLES, "candidate")),
        "others scored": share(others, ROLES),
        "others that are candidates": share(others, ("candidate",)),
    }
    print(f"{title}:")
    for name, (part, whole) in figures.items():
        print(f"  {name:28}{part:3} of {whole:3}  {part / max(whole, 1):4.0%}")
    confusion = Counter((result.label, result.outcome) for result in results)
    print(f"  {'labelled / found':17}", *(f"{outcome:>11}" for outcome in OUTCOMES))
    for label in (*ROLES, OTHER):
        print(f"  {label:17}", *(f"{confusion[label, outcome]:11}" for outcome in OUTCOMES))
    for result in results:
        if result.outcome != ("ordinary" if result.label == OTHER else result.label):
            print(f"  {result.where}: labelled {result.label}, found {result.outcome}")
    print()
    return [figures["agent workloads scored"][0] >= LEAST_SCORED * len(agents) > 0,
            figures["scored or candidates"][0] >= LEAST_LISTED * len(agents) > 0,
            figures["others scored"][0] <= MOST_OTHERS_SCORED]


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, corpus = sys.argv[1], Path(sys.argv[2])
    met = show("With every signature", measure(program, corpus, products=True))
    show("Without the signatures of products (no target)", measure(program, corpus, products=False))
    print(f"{met.count(True)} passed, {met.count(False)} failed")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
