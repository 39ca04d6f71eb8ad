"""Runs compilers, and programs under `shaderbreak run`, as a user would. CTest gives the paths."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
CLI = BUILD / "bin/shaderbreak"
SHADERS = HERE.parents[1] / "shaders"
SUBJECT = BUILD / "bin/compilers-subject"


def skip(reason: str) -> None:
    """Ends the program in the way that CTest and check_skips.py know."""
    print(f"# skipping: {reason}", flush=True)
    os._exit(77)


def line_of(file: str, marker: str) -> int:
    lines = (HERE / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


def values_of(frame: dict, key: str = "value") -> dict:
    return {local["name"]: local.get(key) for local in frame["locals"]}


def listed(hit: dict, key: str) -> dict:
    return {value["name"]: value["value"] for value in hit["samples"][0][key]}


def stack_of(hit: dict) -> list[dict]:
    return hit["samples"][0]["stack"]


def calls_of(hit: dict) -> list[tuple[str, int]]:
    return [(frame["function"], frame["line"]) for frame in stack_of(hit)]


class Case(unittest.TestCase):
    driver = os.environ["MAIN_DRIVER"]

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command: object) -> str:
        # The driver needs the SDK's C++ runtime, and the layer is tried on the SDK's loader.
        libraries = f"{BUILD}/tests/layers/runtime:{BUILD}/tools/loader"
        environment = os.environ | {
            "VK_DRIVER_FILES": self.driver,
            "LD_LIBRARY_PATH": libraries,
            "HOME": str(self.folder),
        }
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr
        return done.stdout

    def watch(self, options: list[str], *command: object) -> dict[int, dict]:
        """The hits by line. What the program printed is in `self.out` and `self.said`."""
        log = self.folder / "log.jsonl"
        log.unlink(missing_ok=True)
        self.out = self.call(
            CLI, "run", "--fail-on=error", f"--set=log={log}", *options, "--", *command
        )
        self.events = [json.loads(line) for line in log.read_text().splitlines()]
        self.hits = [event for event in self.events if event["event"] == "hit"]
        return {hit["line"]: hit for hit in self.hits}
