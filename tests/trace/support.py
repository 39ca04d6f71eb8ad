"""Records traces with `shaderbreak run`, under the validation layer, as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
CLI = BUILD / "bin/shaderbreak"


def line_of(file: str, marker: str) -> int:
    lines = (HERE / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


def sets_of(trace: dict) -> list[tuple[str, object]]:
    return [(each["name"], each["value"]) for step in trace["steps"] for each in step["sets"]]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.log = self.folder / "log.jsonl"
        self.environment = os.environ | {
            "VK_DRIVER_FILES": os.environ.get("SHADERBREAK_TEST_DRIVER")
            or os.environ["MAIN_DRIVER"],
            "LD_LIBRARY_PATH": f"{BUILD}/tests/layers/runtime:{BUILD}/tools/loader",
            "HOME": str(self.folder),
        }

    def validate(self) -> None:
        self.environment["XDG_DATA_DIRS"] = f"{BUILD}/tests/layers/below/share"
        self.environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"

    def cli(self, *words: object, status: int = 0) -> str:
        """What it said on stderr is in `self.said`."""
        done = subprocess.run(
            [CLI, *map(str, words)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=200,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.said = done.stderr
        return done.stdout

    def subject(self, steps: str) -> list[str]:
        """A step such as rounds.comp stands for the module trace-rounds."""
        words = [word if "=" in word else f"{word}.spv" for word in steps.split()]
        for word in (word for word in set(words) if "=" not in word):
            (self.folder / word).unlink(missing_ok=True)
            (self.folder / word).symlink_to(BUILD / f"shaders/trace-{word.split('.')[0]}.spv")
        return [str(BUILD / "bin/trace-subject"), *words]

    def read_log(self) -> list[dict]:
        self.events = [json.loads(line) for line in self.log.read_text().splitlines()]
        return [event for event in self.events if event["event"] == "trace"]

    def record(self, request: str, steps: str, *options: str, status: int = 0) -> list[dict]:
        """The traces. The words that the program printed are in `self.results`."""
        self.log.unlink(missing_ok=True)
        command = [
            "run",
            "--trace",
            request,
            "--log",
            self.log,
            *options,
            "--",
            *self.subject(steps),
        ]
        printed = self.cli(*command, status=status)
        self.assertNotIn("VUID", printed + self.said)
        self.results = [int(word) for word in printed.split()]
        return self.read_log()

    def why(self, name: str, *options: str) -> list[dict]:
        return json.loads(self.cli("trace", "--json", "--why", name, *options, self.log))["chain"]
