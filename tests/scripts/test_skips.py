"""check_skips.py, on the results of a real CTest."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "scripts" / "check_skips.py"
EXPECTED = "# Why it may.\r\n\r\nsuite:  no driver \r\nother: no feature\r\n"


def check(output: str, status: int) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "output").write_text(output + "\n", encoding="utf-8")
        (folder / "skips.txt").write_text(EXPECTED)
        (folder / "CTestTestfile.cmake").write_text(
            f'add_test(suite sh -c "cat output && exit {status}")\n'
            "set_tests_properties(suite PROPERTIES SKIP_RETURN_CODE 77)\n"
        )
        ctest = [sys.argv[1], "--output-junit", "results.xml"]
        subprocess.run(ctest, cwd=folder, check=True, capture_output=True)
        checker = [sys.executable, CHECKER, "skips.txt", "results.xml"]
        done = subprocess.run(checker, cwd=folder, check=False, capture_output=True, text=True)
        return done.returncode, done.stderr


class Skips(unittest.TestCase):
    def assert_refused(self, output: str, status: int, why: str) -> None:
        self.assertEqual(
            check(output, status), (1, f"This skip is not in skips.txt: suite: {why}\n")
        )

    def test_a_full_run_and_a_listed_skip_pass(self) -> None:
        self.assertEqual(check("[==========] 10 test(s) run.\n# skipped 0", 0), (0, ""))
        self.assertEqual(check("# skipping: no driver\n[  SKIPPED ] case", 77), (0, ""))

    def test_each_reason_must_be_listed_for_that_test(self) -> None:
        self.assert_refused("# skipping: no driver\n# skipping: no feature", 77, "no feature")

    def test_a_skip_needs_a_reason(self) -> None:
        self.assert_refused("", 77, "it did not run, and gave no reason")

    def test_a_passing_test_may_not_hide_one(self) -> None:
        self.assert_refused("# skipping: no driver", 0, "its status hides a skip: no driver")
        for line in (
            "[  SKIPPED ] case",
            "[==========] 0 test(s) run",
            "OK (skipped=1)",
            "Ran 0 tests",
            "# skipped 2",
        ):
            self.assert_refused(line, 0, "its status hides a skip: " + " ".join(line.split()))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
