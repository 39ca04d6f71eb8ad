"""`dap` under Wine, with paths as an editor on Windows spells them."""

import json
import shutil
import signal
import subprocess
import unittest
from pathlib import Path
from urllib.parse import quote

from harness import BUILD, CLI, DEMO, PATIENCE, SUBJECT, Case, windows_path

SOURCE = Path(__file__).parents[3] / "shaders/particles.comp"


def line_of(text: str) -> int:
    return 1 + next(i for i, line in enumerate(SOURCE.read_text().splitlines()) if text in line)


class Dap(Case):
    def setUp(self) -> None:
        super().setUp()
        signal.signal(signal.SIGALRM, lambda *_: self.fail(self.messages))
        signal.alarm(PATIENCE)
        self.adapter = self.start(CLI, "dap", stdin=subprocess.PIPE)
        self.messages: list[dict] = []
        self.source = self.folder / "src/particles.comp"
        self.source.parent.mkdir()
        self.source.write_text(SOURCE.read_text(), newline="\r\n")
        # VS Code writes the drive's letter in lower case.
        self.root = "c" + windows_path(self.folder)[1:]

    def tearDown(self) -> None:
        self.adapter.communicate()
        self.assertEqual(self.adapter.returncode, 0)

    def take(self, **wanted: str) -> dict:
        while True:
            for message in self.messages:
                if wanted.items() <= message.items():
                    self.messages.remove(message)
                    return message
            self.assertNotIn(
                "terminated", [each.get("event") for each in self.messages], self.messages
            )
            header = self.adapter.stdout.readline()
            self.assertRegex(header, rb"^Content-Length: \d+\r\n$", self.messages)
            self.assertEqual(self.adapter.stdout.readline(), b"\r\n")
            self.messages.append(json.loads(self.adapter.stdout.read(int(header.split()[1]))))

    def ask(self, command: str, **arguments: object) -> dict:
        request = {"seq": 1, "type": "request", "command": command, "arguments": arguments}
        # A stream in text mode would lose a byte of each line.
        body = json.dumps(request, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode()
        self.adapter.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.adapter.stdin.flush()
        response = self.take(command=command)
        self.assertTrue(response["success"], response)
        return response["body"]

    def stop(self) -> tuple[dict, dict]:
        stop = self.take(event="stopped")["body"]
        return stop, self.ask("stackTrace", threadId=stop["threadId"])["stackFrames"][0]

    def output(self, category: str) -> str:
        bodies = [message["body"] for message in self.messages if message.get("event") == "output"]
        return "".join(body["output"] for body in bodies if body["category"] == category)

    def test_it_stops_at_a_breakpoint_and_at_an_assert(self) -> None:
        shutil.copy(BUILD / "tools/demo.exe", self.folder)
        self.ask("initialize", adapterID="shaderbreak")
        self.ask("launch", program="demo", cwd=self.root)
        source = {"path": rf"{self.root}\src\particles.comp"}
        wanted = {"line": line_of("p.mass -="), "condition": "global_id.x == 777"}
        self.ask("setBreakpoints", source=source, breakpoints=[wanted])
        self.ask("configurationDone")
        for text, mass in (("p.mass -=", "0.125"), ("DebugAssert(", "-0.125")):
            stop, top = self.stop()
            self.assertEqual(top["source"]["path"], windows_path(self.source))
            self.assertEqual(top["line"], line_of(text))
            value = self.ask("evaluate", frameId=top["id"], expression="p.mass")["result"]
            self.assertEqual(value, mass)
            self.ask("continue", threadId=stop["threadId"])
        self.assertEqual(self.take(event="exited")["body"], {"exitCode": 0})
        self.assertIn("Running on llvmpipe", self.output("stdout"))

    def test_it_opens_a_log_and_speaks_in_uris(self) -> None:
        self.say(1, CLI, "run", "--log", "a.jsonl", DEMO)
        self.ask("initialize", adapterID="shaderbreak", pathFormat="uri")
        self.ask("launch", log=rf"{self.root}\a.jsonl", sourceRoot=rf"{self.root}\src")
        self.ask("configurationDone")
        path = windows_path(self.source).replace("\\", "/")
        self.assertEqual(self.stop()[1]["source"]["path"], "file:///" + quote(path, ":/"))

    def test_it_attaches(self) -> None:
        self.set("VK_SHADERBREAK_ON_HIT", "pause")
        run = self.start(CLI, "run", SUBJECT, "pid", "break", stderr=subprocess.STDOUT)
        pid = run.stdout.readline().strip().decode()
        while b"paused" not in (line := run.stdout.readline()):
            self.assertTrue(line)
        self.ask("initialize", adapterID="shaderbreak")
        self.ask("attach", pid=int(pid))
        self.ask("configurationDone")
        stop, top = self.stop()
        self.assertEqual(
            self.ask("evaluate", frameId=top["id"], expression="index")["result"], "2989"
        )
        self.ask("continue", threadId=stop["threadId"])
        self.assertIn(b"1 hit at 1 site", run.communicate()[0])

    def test_it_ends_what_a_launcher_left(self) -> None:
        self.ask("initialize", adapterID="shaderbreak")
        self.ask("launch", program=SUBJECT, args=["leave", "pid", "wait"])
        self.ask("configurationDone")
        while (output := self.take(event="output")["body"])["category"] != "stdout":
            pass
        pid = output["output"].strip()
        self.assertIn("has no control pipe", self.say(2, CLI, "ctl", pid, "status"))
        self.ask("terminate")
        self.take(event="terminated")
        self.assertIn("there is no process", self.say(2, CLI, "ctl", pid, "status"))


if __name__ == "__main__":
    unittest.main()
