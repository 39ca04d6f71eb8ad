"""Caught faults in `run` and in reports, and the way to fix a shader with no source."""

import json
import re
import unittest
from xml.etree import ElementTree

from harness import BUILD, CLI, Case, events, subject

INFINITY = "faulty.comp:8: infinity made by 1 / 0, written to data.results at faulty.comp:15"
INDEX = "index 2989, length 64"


class CatchCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.env["PATH"] = f"{BUILD}/tools/bin:{self.env['PATH']}"

    def catch(self, status: int, *options: object, shader: str = "faulty", bad: int = 3) -> str:
        command = subject(shader, bad=bad)
        return self.run_cli(status, "--catch=inf", "--catch", "bounds", *options, "--", *command)

    def command(self, *words: object, status: int = 0) -> str:
        said = self.finish(self.start(list(words)), status)
        return said if status else self.out


class Summary(CatchCase):
    def test_a_fault_fails_the_run_and_its_twin_does_not(self) -> None:
        self.assertIn("no hits", self.catch(0, bad=0))
        said = self.catch(1)
        self.assertIn("6 hits at 2 sites", said)
        self.assertIn(f"{INFINITY}, 3 times", said)
        self.assertIn(INDEX, said)
        self.catch(0, "--fail-on", "error")

    def test_what_is_ignored_is_counted(self) -> None:
        said = self.catch(0, "--set", "ignore=inf@ratio(), bounds@faulty.comp:16")
        self.assertRegex(said, r"ignored +6 hits")
        self.assertNotIn(INDEX, said)

    def test_an_unknown_check_is_refused_before_anything_runs(self) -> None:
        self.assertIn("nans", self.run_cli(2, "--catch", "nans", "--", "touch", "ran"))
        self.assertFalse((self.folder / "ran").exists())

    def test_every_report_format_has_the_faults(self) -> None:
        self.catch(1, "--log", self.log)
        self.catch(0, "--log", self.log, bad=0)
        reports = {
            name: self.command(CLI, "report", "--format", name, self.log)
            for name in ("text", "html", "junit", "sarif")
        }
        for name, report in reports.items():
            self.assertIn("infinity made by 1 / 0", report, name)
            self.assertIn(INDEX, report, name)
        self.assertEqual(len(ElementTree.fromstring(reports["junit"]).findall(".//failure")), 2)
        results = json.loads(reports["sarif"])["runs"][0]["results"]
        lines = [
            each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in results
        ]
        self.assertEqual(sorted(lines), [8, 16])


class NoSource(CatchCase):
    def test_a_shader_is_found_read_fixed_and_swapped(self) -> None:
        self.catch(1, "--log", self.log, "--set", "dump=saved", shader="faulty-bare")
        fault = next(each for each in events(self.log, "catch") if each["check"] == "inf")
        self.assertRegex(self.command(CLI, "shaders", self.log), rf"{fault['shader']} +compute")

        saved = f"saved/{fault['shader']}.spv"
        listing = self.command(CLI, "show", saved)
        place = re.search(rf"(\S+:{fault['word']}) .* = OpFDiv ", listing)[1]
        self.run_cli(1, "--break", place, "--log", "breaks.jsonl", "--", *subject("faulty-bare"))
        self.assertEqual(events(self.folder / "breaks.jsonl", "hit")[0]["count"], 64)

        source = self.command(CLI, "show", "--glsl", saved)
        (self.folder / "fixed.comp").write_text(source.replace("2989.0", "0.5"))
        self.command("glslang", "-V", "-gVS", "fixed.comp", "-o", saved)
        said = self.catch(1, "--set", "replace=saved", shader="faulty-bare")
        self.assertNotIn("infinity", said)
        self.assertRegex(said, rf"fixed.comp:\d+: .*{INDEX}")

    def test_bad_input_and_a_missing_tool_are_named(self) -> None:
        module = BUILD / "shaders/faulty.spv"
        self.assertIn("absent.spv", self.command(CLI, "show", "absent.spv", status=2))
        self.assertIn("SPIR-V", self.command(CLI, "show", __file__, status=2))
        self.assertIn("absent.jsonl", self.command(CLI, "shaders", "absent.jsonl", status=2))
        self.env["PATH"] = str(self.folder)
        self.assertIn("spirv-dis", self.command(CLI, "show", module, status=2))
        self.assertIn("spirv-cross", self.command(CLI, "show", "--glsl", module, status=2))


unittest.main()
