"""Validate SARIF against its published schema, and check that a snapshot of each case gives that case's verdicts.

usage: check_formats.py SANDAUDIT SHARED_FOLDER
"""
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parent.parent
REVIEW = {"version": 1, "waivers": [{"check": "runtime-class", "scope": {"namespace": "research"}, "reason": "a trial",
                                     "author": "platform team", "expires": "2999-01-01"}]}

# What was checked, and what is wrong with it.
Outcome = tuple[str, str | None]


def run(program: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run([program, *arguments], input=stdin, capture_output=True, timeout=120).stdout


def check_sarif(program: str, shared: Path) -> Iterator[Outcome]:
    schema = json.loads((shared / "upstream/sarif/sarif-schema-2.1.0.json").read_text())
    validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
    with tempfile.NamedTemporaryFile("w") as review:
        json.dump(REVIEW, review)
        review.flush()
        sources = {"waivers": ["--demo", "--review", review.name], "nothing judged": ["--demo", "-n", "nowhere"],
                   "gaps": ["-f", str(ROOT / "fixtures/history/snapshot-v1.json")],
                   "problems": ["-f", str(ROOT / "fixtures/cases/checklist/careless.yaml"), "-f", "missing.yaml"]}
        for name, flags in sources.items():
            error = next(validator.iter_errors(json.loads(run(program, "scan", "-o", "sarif", *flags))), None)
            yield f"SARIF with {name}", error and error.message[:400]


def verdicts(report: bytes) -> set[tuple[str, ...]]:
    return {(workload["namespace"], workload["name"], workload["role"], finding["check"], finding["status"])
            for workload in json.loads(report)["workloads"] for finding in workload["findings"]}


def check_snapshots(program: str, shared: Path) -> Iterator[Outcome]:
    scan = ("scan", "-o", "json", "--profile", "strict", "-f")
    for path in sorted([*(shared / "cases").rglob("*.yaml"), *(shared / "corpus").rglob("*.yaml")]):
        if direct := run(program, *scan, path):
            stored = run(program, *scan, "-", stdin=run(program, "snapshot", "-f", path))
            differences = sorted(verdicts(direct) ^ verdicts(stored)) if stored else ["it is refused"]
            yield f"a snapshot of {path}", str(differences[:4]) if differences else None


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, shared = sys.argv[1], Path(sys.argv[2])
    outcomes = [*check_sarif(program, shared), *check_snapshots(program, shared)]
    faults = [f"{name}: {fault}" for name, fault in outcomes if fault]
    print(*faults, f"{len(outcomes) - len(faults)} passed, {len(faults)} failed", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
