"""What the suites for Windows share. They run inside wine.sh."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
NATIVE = Path(os.environ["NATIVE"])
DRIVE = Path(os.environ["WINEPREFIX"]) / "drive_c"
PATIENCE = 120


def windows_path(path: Path) -> str:
    """As a user would type it."""
    is_on_c = path.is_relative_to(DRIVE)
    whole = f"C:/{path.relative_to(DRIVE)}" if is_on_c else f"Z:{path}"
    return whole.replace("/", "\\")


CLI = windows_path(BUILD / "bin/shaderbreak.exe")
SUBJECT = windows_path(BUILD / "tools/subject.exe")
DEMO = windows_path(BUILD / "tools/demo.exe")


def words_of(line: str) -> list[str]:
    """The arguments that subject.c has printed."""
    return [bytes.fromhex(word).decode("utf-16-be") for word in line.strip().split(",")[:-1]]


def events(log: Path, name: str) -> list[dict]:
    return [
        event for event in map(json.loads, log.read_bytes().splitlines()) if event["event"] == name
    ]


class Case(unittest.TestCase):
    """Each test works in a folder on C: whose name has a space and letters of two scripts."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="wörk 日本 ", dir=DRIVE))
        self.addCleanup(shutil.rmtree, self.folder)
        for shader in ("particles", "crash-spin"):
            shutil.copy(NATIVE / f"shaders/{shader}.spv", self.folder)
        self.temporary = self.folder / "temp"
        self.temporary.mkdir()
        self.env = os.environ | {"WINEPATH": windows_path(self.folder / "tools")}
        self.prompt = ["wine", str(BUILD / "tools/prompt.exe")]

    def start(self, *command: str, elevated: bool = False, **options: object) -> subprocess.Popen:
        return subprocess.Popen(
            [*(["wine"] if elevated else self.prompt), *command],
            cwd=self.folder,
            env=self.env | {"TEMPORARY": windows_path(self.temporary)},
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options},
        )

    def say(self, status: int, *command: str, elevated: bool = False) -> str:
        """All that the command prints, with its line ends as they are."""
        with tempfile.TemporaryFile() as output:
            process = self.start(*command, elevated=elevated, stdout=output, stderr=output)
            self.addCleanup(process.kill)
            process.wait(PATIENCE)
            output.seek(0)
            said = output.read().decode()
        self.assertEqual(process.returncode, status, said)
        return said

    def set(self, name: str, value: str) -> None:
        """Wine keeps VK_ variables to itself, and makes them from WINEVK_ ones."""
        self.env[f"WINE{name}"] = value

    def add_tool(self, name: str, output: str) -> None:
        """Puts subject.exe on the PATH under that name."""
        (self.folder / "tools").mkdir(exist_ok=True)
        shutil.copy(BUILD / "tools/subject.exe", self.folder / f"tools/{name}.exe")
        (self.folder / f"{name}.txt").write_text(output)

    def calls_of(self, name: str) -> list[list[str]]:
        return [words_of(line) for line in (self.folder / f"{name}.args").read_text().splitlines()]
