"""Print "N passed, N failed" for the JUnit reports named. A report that is missing counts as a failure."""
import sys
from pathlib import Path
from xml.etree import ElementTree


def main() -> None:
    passed = failed = 0
    for path in map(Path, sys.argv[1:]):
        if not path.exists():
            print(f"{path} is missing")
            failed += 1
            continue
        for case in ElementTree.parse(path).iter("testcase"):
            marks = {child.tag for child in case}
            if marks & {"failure", "error"}:
                failed += 1
            elif "skipped" not in marks:
                passed += 1
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()
