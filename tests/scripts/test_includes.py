"""check_includes.py, on small trees."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "scripts" / "check_includes.py"
# Each file, and what it includes, or with a space in it any other line.
CLEAN = {
    "base/arena.h": [],
    "base/arena.c": ["base/arena.h"],
    "base/table.h": ["base/arena.h"],
    "report/text.h": ["base/table.h"],
    "report/json.h": ["#include <stdio.h>", "#include <json.h>"],
    "os/linux.c": ["#include <unistd.h>"],
    "base/compiler.h": ["#define SB_TYPEOF __typeof__"],
}


def check(tree: dict[str, list[str]]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as root:
        for name, includes in tree.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            lines = [each if " " in each else f'#include "{each}"' for each in includes]
            path.write_text("\n".join(lines))
        done = subprocess.run(
            [sys.executable, CHECKER, root], check=False, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr


class Includes(unittest.TestCase):
    def assert_one_fault(self, changes: dict[str, list[str]], *words: str) -> None:
        status, said = check(CLEAN | changes)
        self.assertEqual((status, len(said.splitlines())), (1, 1), said)
        for word in words:
            self.assertIn(word, said)

    def test_a_clean_tree_is_quiet(self) -> None:
        self.assertEqual(check(CLEAN), (0, ""))

    def test_a_cycle_fails_through_a_header_or_its_source(self) -> None:
        for file in ("base/arena.h", "base/arena.c"):
            self.assert_one_fault({file: ["base/table.h"]}, "cycle", "base/arena", "base/table")

    def test_an_include_against_the_order_fails(self) -> None:
        self.assert_one_fault(
            {"base/arena.c": ["report/json.h"]}, "base/arena.c", "report/ comes after base/"
        )

    def test_only_os_includes_the_system(self) -> None:
        self.assert_one_fault({"cli/main.c": ["#include <unistd.h>"]}, "cli/main.c", "<unistd.h>")

    def test_only_os_tells_systems_apart(self) -> None:
        self.assert_one_fault({"cli/main.c": ["#ifdef _WIN32"]}, "cli/main.c", "_WIN32")
        self.assertEqual(check(CLEAN | {"os/linux.c": ["#ifdef _WIN32"]}), (0, ""))

    def test_only_one_header_asks_the_compiler(self) -> None:
        self.assert_one_fault({"os/linux.c": ["__typeof__(1) one;"]}, "base/compiler.h")
        self.assert_one_fault({"cli/main.c": ["max_align_t any;"]}, "base/compiler.h")


if __name__ == "__main__":
    unittest.main()
