"""Runs the commands of the README and the guides as they are written.

Each page gets one shell, in a scratch folder that looks like a checkout after `./dev demo`.

```sh            every command must succeed
```sh exit=1     one command must fail, with that status
```sh skip=WHY   it cannot run here, and SKIPPED must list it
```text          straight after one of those: all that it prints. `...` stands for any text within
                 a line, and alone on a line for any number of lines.
```json          a launch configuration, which must bring the debug adapter to a stop
```glsl          pieces of the demo's shader
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
SKIPPED = [("README.md", "dev"), ("editor.md", "window")]
COMMANDS = re.compile(
    r"^```sh(?: exit=(\d+)| skip=(\w+))?\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.M | re.S
)
PATIENCE = 200


@dataclass
class Block:
    status: str
    skip: str
    commands: str
    shown: str


def blocks_of(text: str) -> list[Block]:
    return [Block(*groups) for groups in COMMANDS.findall(text)]


def others_in(text: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def matches(shown: str, printed: str) -> bool:
    lines = (
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch("".join(lines), printed))


class Guides(unittest.TestCase):
    def enter_checkout(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        shutil.copytree(ROOT / "shaders", self.folder / "shaders")
        (self.folder / "build").mkdir()
        (self.folder / "build/demo").symlink_to(BUILD)
        # Not tools/bin itself, which has shaderbreak and would hide a page's wrong PATH.
        (self.folder / ".env/bin").mkdir(parents=True)
        for tool in "glslang", "spirv-dis":
            (self.folder / ".env/bin" / tool).symlink_to(BUILD / "tools/bin" / tool)
        self.env = {
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "VK_DRIVER_FILES": os.environ["MAIN_DRIVER"],
            # The driver needs the SDK's C++ runtime.
            "LD_LIBRARY_PATH": f"{BUILD}/tests/layers/runtime:{BUILD}/tools/loader",
        }

    def faults_of(self, text: str) -> list[str]:
        self.enter_checkout()
        blocks = [block for block in blocks_of(text) if not block.skip]
        script = "set -o pipefail\n"
        for n, block in enumerate(blocks):
            script += f"trap 'echo $? >>~/{n}.failed' ERR; : >~/{n}.failed\n"
            # The trap misses the left side of &&, so the block's own status counts too.
            script += f"{{\n{block.commands}}} >~/{n}.printed 2>&1\necho $? >~/{n}.last\n"
        subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.env, timeout=PATIENCE, check=True
        )
        faults = []
        for n, block in enumerate(blocks):
            failed, last, printed = (
                (self.folder / f"{n}.{part}").read_text() for part in ("failed", "last", "printed")
            )
            statuses = failed.split() or last.split()
            if statuses != [block.status or "0"]:
                faults.append(f"{block.commands}exits with {statuses}:\n{printed}")
            elif block.shown and not matches(block.shown, printed):
                faults.append(f"{block.commands}prints something else:\n{printed}")
        return faults

    def stops(self, configuration: str) -> bool:
        arguments = json.loads(configuration.replace("${workspaceFolder}", str(self.folder)))
        requests = [
            ("initialize", {"adapterID": arguments["type"]}),
            (arguments["request"], arguments),
            ("configurationDone", {}),
        ]
        command = ["timeout", str(PATIENCE), BUILD / "bin/shaderbreak", "dap"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes) as adapter:
            for seq, (name, values) in enumerate(requests, 1):
                request = {"seq": seq, "type": "request", "command": name, "arguments": values}
                body = json.dumps(request)
                adapter.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
            adapter.stdin.flush()
            event = None
            while event not in ("stopped", "terminated") and (header := adapter.stdout.readline()):
                message = json.loads(adapter.stdout.read(len("\r\n") + int(header.split()[1])))
                event = message.get("event") if message.get("success", True) else "terminated"
            adapter.communicate()
        return event == "stopped"

    def test_each_page_does_what_it_says(self) -> None:
        for page in PAGES:
            with self.subTest(page=page.name):
                text = page.read_text()
                faults = self.faults_of(text)
                if faults:
                    self.fail("\n".join(faults))
                for configuration in others_in(text, "json"):
                    self.assertTrue(self.stops(configuration), configuration)
                for piece in "...\n".join(others_in(text, "glsl")).split("...\n"):
                    self.assertIn(piece, (ROOT / "shaders/particles.comp").read_text())

    def test_no_block_is_passed_over_unnoticed(self) -> None:
        skipped = []
        for page in PAGES:
            text = page.read_text()
            skipped += [(page.name, block.skip) for block in blocks_of(text) if block.skip]
            others = re.findall(r"^ *```(.*)\n(?s:.*?)```$", COMMANDS.sub("", text), re.M)
            self.assertLessEqual(set(others), {"glsl", "json", "yaml"}, page.name)
        self.assertEqual(skipped, SKIPPED)

    def test_a_wrong_page_is_found(self) -> None:
        for marker, commands, shown, is_right in [
            ("", "echo a b; echo c", "a ...\n...\nc", True),
            (" exit=1", "true\nfalse", "", True),
            (" skip=why", "false", "", True),
            ("", "echo a; echo c", "a", False),
            ("", "echo a; echo c", "a...c", False),
            ("", "false\ntrue", "", False),
            ("", "false | true", "", False),
            ("", "false && true", "", False),
            (" exit=1", "true", "", False),
            (" exit=1", "false\nfalse", "", False),
            (" exit=2", "false", "", False),
        ]:
            text = f"```sh{marker}\n{commands}\n```\n" + (shown and f"```text\n{shown}\n```\n")
            self.assertEqual(not self.faults_of(text), is_right, text)
        quiet = {"type": "shaderbreak", "request": "launch", "program": "true"}
        self.assertFalse(self.stops(json.dumps(quiet)))


if __name__ == "__main__":
    unittest.main()
