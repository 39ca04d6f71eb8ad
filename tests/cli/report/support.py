"""Runs `shaderbreak report` in a scratch folder. $BUILD is the build folder."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["BUILD"]).resolve()
SHADERBREAK = BUILD / "bin/shaderbreak"
MARKUP = "</pre></title><script>window.ran=1</script><img src=x onerror=ran=1>\"'&amp;]]>%s%n"
HOSTILE = MARKUP + "\x1b[2J\r\nforged\u202e\uffff\udcff{0}[a](b)"
# What a reader must see of it.
TAMED = MARKUP + "\\x1b[2J\\x0d\\x0aforged\\u202e\ufffd\ufffd{0}[a](b)"


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.complaints = ""

    def write(self, name: str, *lines: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(lines).encode(errors="surrogateescape"))
        return name

    def report(self, *arguments: str, status: int = 0) -> str:
        done = subprocess.run(
            [SHADERBREAK, "report", *arguments], cwd=self.folder, capture_output=True, timeout=60
        )
        self.complaints = done.stderr.decode()
        self.assertEqual(done.returncode, status, self.complaints)
        return done.stdout.decode()

    def sarif(self, *arguments: str) -> list[dict]:
        document = json.loads(self.report("--format", "sarif", *arguments))
        self.assertEqual(document["version"], "2.1.0")
        return document["runs"][0]["results"]

    def junit(self, *arguments: str, status: int = 0) -> ElementTree.Element:
        text = self.report("--format", "junit", *arguments, status=status)
        root = ElementTree.fromstring(text.encode())
        paths = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
        for suite in root:
            for total, path in paths.items():
                self.assertEqual(int(suite.attrib[total]), len(suite.findall(f"testcase/{path}")))
        return root
