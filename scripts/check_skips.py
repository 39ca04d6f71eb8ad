"""Fail if CTest's JUnit results have a skip that is not on the list of expected ones."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

REASON = re.compile(r"^# skipping: (.*)$", re.MULTILINE)
# How cmocka, unittest and node:test speak of tests that they did not run.
UNRUN = re.compile(
    r"^(\[  SKIPPED \] .*|\[=+\] 0 test\(s\) run|OK \(skipped=.*|Ran 0 tests"
    r"|[#\u2139] (skipped|todo) [1-9].*|[#\u2139] tests 0)",
    re.MULTILINE,
)


def skips(case: Element) -> Iterator[str]:
    output = case.findtext("system-out", "")
    reasons = REASON.findall(output)
    if case.get("status") in ("run", "fail"):
        for line in reasons or [match.group() for match in UNRUN.finditer(output)]:
            yield f"its status hides a skip: {line}"
    else:
        yield from reasons or ["it did not run, and gave no reason"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expected", type=Path)
    parser.add_argument("results", type=Path)
    arguments = parser.parse_args()

    lines = arguments.expected.read_text(encoding="utf-8").splitlines()
    expected = {" ".join(line.split()) for line in lines}
    found = {
        f"{case.get('name')}: {' '.join(reason.split())}"
        for case in ElementTree.parse(arguments.results).iter("testcase")
        for reason in skips(case)
    }
    for line in sorted(found & expected):
        print(f"Expected skip in {line}")
    for line in sorted(found - expected):
        print(f"This skip is not in {arguments.expected.name}: {line}", file=sys.stderr)
    return 1 if found - expected else 0


if __name__ == "__main__":
    sys.exit(main())
