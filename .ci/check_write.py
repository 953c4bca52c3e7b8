"""Check `fix --write` on a copy of manifests that are not part of the project.

usage: check_write.py SANDAUDIT SHARED_FOLDER
"""
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import yaml

FEWEST_CHANGED = 25
SCOPE = ("--assume", "sandbox")

# What was checked, and what is wrong with it; nothing if that is empty.
Outcome = tuple[str, object]


def run(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *arguments, *SCOPE], capture_output=True, text=True, timeout=300)


def comments(text: str) -> Counter[str]:
    """Found with another parser than the program's: each # that is in no scalar starts one."""
    blotted = list(text)
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):
                start = (text + "\n").index("\n", start)
            blotted[start:end] = [" " if each == "#" else each for each in blotted[start:end]]
    return Counter(re.findall(r"#.*", "".join(blotted)))


def passes(program: str, path: Path) -> set[tuple[str, ...]]:
    report = json.loads(run(program, "scan", "-o", "json", "-f", path).stdout)
    return {(workload["namespace"], workload["kind"], workload["name"], finding["check"])
            for workload in report["workloads"] for finding in workload["findings"] if finding["status"] == "pass"}


def write(program: str, path: Path) -> str:
    """Why it failed, if it did."""
    done = run(program, "fix", "--write", "-f", path)
    return f"exit {done.returncode}: {done.stderr[-400:]}" if done.returncode else ""


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def check_together(program: str, sources: list[Path], fewest_changed: int) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in sources:
            (folder / source.name).write_bytes(source.read_bytes())
        before, passed = contents(folder), passes(program, folder)
        yield "is written", write(program, folder)
        after = contents(folder)
        changed = [file for file in before if before[file] != after[file]]
        if fewest_changed:
            yield f"changes in {fewest_changed} files", f"only {len(changed)}" if len(changed) < fewest_changed else ""
        yield "keeps its comments", [lost for file in changed
                                     for lost in comments(before[file].decode()) - comments(after[file].decode())]
        yield "loses no pass", passed - passes(program, folder)
        yield "is written once", write(program, folder) or [file for file, content in contents(folder).items()
                                                            if content != after.get(file)]


def outcomes(program: str, shared: Path) -> Iterator[Outcome]:
    """Objects in one file replace their namesakes in another, so each is also fixed alone."""
    sources = sorted((shared / "corpus/agents").glob("*.yaml"))
    yield from ((f"the folder {what}", fault) for what, fault in check_together(program, sources, FEWEST_CHANGED))
    for source in sources:
        yield from ((f"{source.name} {what}", fault) for what, fault in check_together(program, [source], 0))


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    results = list(outcomes(sys.argv[1], Path(sys.argv[2])))
    faults = [f"not true that {what}: {fault}" for what, fault in results if fault]
    print(*faults, f"{len(results) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
