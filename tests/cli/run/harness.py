"""What the tests of `shaderbreak run` and of the log share. CTest gives them their paths."""

import json
import os
import shlex
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
DOCS = Path(__file__).resolve().parents[3] / "docs"
CLI = BUILD / "bin/shaderbreak"
LAYERS = BUILD / "tests/layers"
NEW_LOADER, OLD_LOADER = os.environ["NEW_LOADER"], os.environ["OLD_LOADER"]
DRIVER = os.environ.get("SHADERBREAK_TEST_DRIVER") or os.environ["MAIN_DRIVER"]
OURS = "VK_LAYER_NSDI_shaderbreak"
PATIENCE = 120


def subject(
    shader: str | Path = "assert",
    rounds: int = 1,
    bad: int = 1,
    ending: str = "",
    loader: str = NEW_LOADER,
) -> list[str]:
    path = shader if isinstance(shader, Path) else BUILD / f"shaders/{shader}.spv"
    return [str(word) for word in (BUILD / "bin/run-subject", loader, path, rounds, bad, ending)]


def events(path: Path, kind: str = "") -> list[dict]:
    """Every line must be whole, and strict JSON."""
    lines = path.read_bytes().decode().split("\n")
    assert lines.pop() == "", "the last line is torn"
    found = [json.loads(line, parse_constant=int) for line in lines if line.strip()]
    return [event for event in found if kind in ("", event["event"])]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Case(unittest.TestCase):
    """Each test has a folder of its own, and nothing of the user's Vulkan set-up."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.log = self.folder / "log.jsonl"
        self.cli = CLI
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "MESA_SHADER_CACHE_DISABLE": "true",
            "VK_DRIVER_FILES": DRIVER,
        }

    def start(self, command: list, **options: object) -> subprocess.Popen:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(command, cwd=self.folder, env=self.env, **(pipes | options))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen, status: int) -> str:
        """Returns stderr, and keeps stdout in `self.out`."""
        self.out, said = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, said)
        self.assertNotIn("Sanitizer", said or "")
        return said

    def run_cli(self, status: int, *arguments: object) -> str:
        return self.finish(self.start([self.cli, "run", *arguments]), status)

    def run_held(self, status: int, *commands: list, options: Sequence[str] = ()) -> str:
        """Runs them side by side, until their input ends. That comes later each time, until `run`
        has had the time to see one that lacks the layer."""
        script = "exec 3<&0; " + "".join(f"{shlex.join(each)} <&3 & " for each in commands) + "wait"
        for seconds in (1, 5, 25):
            command = [self.cli, "run", *options, "sh", "-c", script]
            process = self.start(command, stdin=subprocess.PIPE)
            time.sleep(seconds)
            _, said = process.communicate(timeout=PATIENCE)
            if "without the layer" in said:
                break
        self.assertEqual(process.returncode, status, said)
        return said

    def faulty_shader(self) -> Path:
        """assert.comp with an error in its debug info."""
        code = (BUILD / "shaders/assert.spv").read_bytes()
        at = code.index(b"DebugInfo.") + len("DebugInfo.")
        path = self.folder / "faulty.spv"
        path.write_bytes(code[:at] + b"abc" + code[at + 3 :])
        return path
