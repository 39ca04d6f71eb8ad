"""Coverage in each format, on logs that are written here, and lcov's own tools as the judge."""

import json
import random
import subprocess
import unittest

from events import coverage, device, end, event, hit, shader
from support import ReportTest

TEXT = "void main() {\n    if (a)\n        b();\n    DebugAssert(c);\n}\n"
OTHER = "// another file\n" + TEXT


def branch(line: int, ways: str) -> dict[str, object]:
    return {"line": line, "taken": [way == "1" for way in ways]}


def asserted(is_reached: bool, **keys: object) -> str:
    lines = ([3], []) if is_reached else ([], [3])
    return coverage(*lines, asserts=[{"line": 3, "reached": is_reached}], **keys)


class Lcov(ReportTest):
    def records(self, *events: str) -> dict[str, list[str]]:
        text = self.report("--format", "lcov", self.write("log", device(), *events, end()))
        self.write("out.info", text)
        records = [record.split() for record in text.split("end_of_record")[:-1]]
        found = {record[1].removeprefix("SF:"): record[2:] for record in records}
        self.assertEqual(len(found), len(records))
        return found

    def tool(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def track(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            self.write(name, text)
        self.tool("git", "init", "-q")
        self.tool("git", "add", ".")

    def test_genhtml_reads_the_union_of_devices_and_shaders(self) -> None:
        self.track({"s/a.frag": TEXT})
        file = {"file": "C:\\ci\\s\\a.frag", "text_hash": "11"}
        crlf = {"file": "a.frag", "text_hash": "22", "text": TEXT.replace("\n", "\r\n")}
        records = self.records(
            coverage([], [2, 3, 4], branches=[branch(2, "00"), branch(3, "00")], text=TEXT, **file),
            coverage([2], [3, 4], branches=[branch(2, "01"), branch(3, "00")], **file),
            end() + device("other"),
            coverage([4], [2, 3], branches=[branch(2, "00")], shader="bb", **crlf),
        )
        branches = [
            "BRDA:2,0,0,0",
            "BRDA:2,0,1,1",
            "BRDA:3,0,0,-",
            "BRDA:3,0,1,-",
            "BRF:4",
            "BRH:1",
        ]
        lines = ["DA:2,1", "DA:3,0", "DA:4,1", "LF:3", "LH:2"]
        self.assertEqual((records, self.complaints), ({"s/a.frag": branches + lines}, ""))
        said = self.tool("genhtml", "--branch-coverage", "-o", "html", "out.info")
        self.assertIn("(2 of 3 lines)", said)
        self.assertIn("(1 of 4 branches)", said)
        (page,) = self.folder.glob("html/**/a.frag.gcov.html")
        self.assertRegex(page.read_text(), r'(lineNoCov|tlaUNC)">\s*0 : +b\(\);')

    def test_branches_merge_only_where_their_shape_agrees(self) -> None:
        shapes = [["10"], ["01"], ["100"], ["10", "00"], ["00", "01"]]
        events = [coverage([2], [], branches=[branch(2, ways) for ways in each]) for each in shapes]
        blocks: dict[str, str] = {}
        for line in self.records(*events)["a.frag"]:
            if line.startswith("BRDA"):
                _, block, _, taken = line.split(",")
                blocks[block] = blocks.get(block, "") + taken
        self.assertCountEqual(blocks.values(), ["11", "100", "10", "01"])

    def test_two_files_of_one_name_never_merge(self) -> None:
        one = coverage([2], [3], text=TEXT, text_hash="11")
        two = coverage([3], [2], text=OTHER, text_hash="22", shader="bb")
        records = self.records(one, two, coverage([9], [], shader="cc"))
        self.assertCountEqual(records, ["a.frag@11", "a.frag@22", "a.frag@no-text"])
        self.assertIn("different files are named a.frag", self.complaints)
        self.track({"x/a.frag": OTHER, "y/a.frag": TEXT})
        records = self.records(one, two)
        self.assertEqual(self.complaints, "")
        self.assertIn("DA:2,0", records["x/a.frag"])
        self.assertIn("DA:2,1", records["y/a.frag"])
        self.assertIn("(2 of 4 lines)", self.tool("lcov", "--summary", "out.info"))

    def test_the_build_that_is_checked_out_keeps_the_path(self) -> None:
        self.track({"a.frag": TEXT})
        old = coverage([3], [], text=OTHER, text_hash="22")
        self.assertCountEqual(self.records(old), ["a.frag"])
        self.assertIn("a.frag is not the text that was compiled", self.complaints)
        records = self.records(old, coverage([2], [], text=TEXT, text_hash="11"))
        self.assertCountEqual(records, ["a.frag", "a.frag@22"])

    def test_logs_without_coverage_or_lines_are_refused(self) -> None:
        blocks = [coverage([], [], file=None, blocks=9, blocks_reached=n) for n in (4, 2)]
        self.write("out", "kept")
        for events, complaint in (
            ([hit(3)], "coverage=true"),
            (blocks, "no shader has source lines"),
        ):
            self.write("log", device(), *events, end())
            self.report("--format", "lcov", "-o", "out", "log", status=2)
            self.assertIn(complaint, self.complaints)
        self.assertEqual((self.folder / "out").read_text(), "kept")
        self.assertIn("reached 4 of 9 blocks", self.report("log"))
        self.records(*blocks, coverage([1], []))
        self.assertIn("left out 1 shader with no source lines", self.complaints)

    def test_it_warns_of_what_the_file_cannot_say(self) -> None:
        self.track({"a.frag": TEXT})
        for events, complaint in (
            ([coverage([1], [], file="made.frag")], "1 source file, such as made.frag"),
            ([event("device_lost")], "1 run crashed or lost the device"),
            ([shader(3, watched=False)], "not watched are left out"),
        ):
            self.records(coverage([1], []), *events)
            self.assertRegex(self.complaints, rf"\A[^\n]*{complaint}[^\n]*\n\Z")

    def test_damaged_events_do_no_harm(self) -> None:
        dice = random.Random(1)
        junk = [
            None,
            0,
            -1,
            2**64 - 1,
            1.5,
            True,
            "",
            "x\n\r#line 0\n",
            [],
            {},
            [[]],
            [3, None, 2**70],
        ]
        junk += [[{"line": a, "taken": b, "reached": b}] for a in (3, -1) for b in junk]
        code = {"source": "x", "statement": "y\nx", "statement_line": 2}
        code |= {"excerpt": "z\ny\nx\n", "excerpt_line": 1}
        keys = {"text": TEXT, "text_hash": "11", "unplaced_asserts": [{"word": 4}]}
        samples = [asserted(False, **keys), hit(3, **code), shader(3)]
        lines = [device()]
        for i in range(900):
            keys = json.loads(samples[i % 3]) | {"shader": str(i), "file": f"f{i % 200}"}
            keys |= {"sites": [{**code, "file": keys["file"], "line": 3}]}
            for target in (keys, keys["sites"][0], keys):
                names = sorted(set(target) - {"format", "event", "count"})
                target[dice.choice(names)] = dice.choice(junk)
            lines.append(json.dumps(keys) + "\n")
        self.write("log", *lines, coverage([1], [], file="whole"), end())
        for name in ("text", "html", "lcov"):
            self.assertTrue("whole" in self.report("--format", name, "log"), name)
        self.assertTrue(self.sarif("log") and len(self.junit("log")))


class NeverRan(ReportTest):
    def outcome(self, *runs: str) -> str:
        self.write("log", *(device() + shader(3) + run for run in runs))
        skipped = self.junit("log").find(".//testcase[@name='a.frag:3']/skipped")
        return "passed" if skipped is None else skipped.get("message")

    def test_only_a_whole_run_that_reached_it_passes(self) -> None:
        missed, reached = asserted(False), asserted(True)
        self.assertEqual(self.outcome(missed + end()), "never ran in 1 run with coverage")
        self.assertEqual(self.outcome(missed + end(), end()), "never ran in 1 run with coverage")
        self.assertEqual(self.outcome(missed + reached + missed + end()), "passed")
        other = shader(3, shader="bb") + asserted(True, shader="bb")
        self.assertEqual(self.outcome(missed + other + end()), "passed")
        self.assertEqual(self.outcome(missed + end(), reached + end()), "passed")
        self.assertEqual(self.outcome(end()), "passed")
        self.assertIn("inconclusive: not seen to run", self.outcome(missed))
        self.assertIn("0 of 1 assert never ran, 1 may not have run", self.report("log"))
        self.assertIn("inconclusive", self.outcome(missed + end(), reached + event("device_lost")))

    def test_one_that_ran_while_breaks_were_not_reported_has_not_passed(self) -> None:
        self.write("log", device(), shader(), asserted(True), end())
        (skipped,) = self.junit("log").iterfind(".//testcase[@name='a.frag:3']/skipped")
        self.assertEqual(
            skipped.get("message"), "not watched: it ran, but breaks were not reported"
        )

    def test_one_with_no_line_is_known_by_its_word(self) -> None:
        sites = [{"file": None, "line": 0, "word": word, "reached": word > 5} for word in (5, 6)]
        listed = shader(sites=[site | {"kind": "break"} for site in sites])
        self.write(
            "log", device(), listed, coverage([], [], file=None, unplaced_asserts=sites), end()
        )
        said = self.report("log")
        self.assertIn("shader aa, word 5: never ran on 1 device\n", said)
        self.assertIn("shader aa, word 6: quiet on 1 device\n", said)

    def test_every_format_says_so(self) -> None:
        self.write("a", device("a"), shader(3), asserted(False), end())
        self.write("b", device("b"), shader(3), asserted(True), end())
        for logs, headline, level in [
            (["a"], "; 1 of 1 assert never ran.", "warning"),
            (["a", "b"], "; 0 of 1 assert never ran, 1 ran on only some devices.", "note"),
        ]:
            for form in ("text", "html"):
                said = self.report("--format", form, *logs)
                self.assertIn(headline, said)
                self.assertIn("never ran on 1 device", said)
            (result,) = self.sarif(*logs)
            self.assertEqual((result["ruleId"], result["level"]), ("never-ran", level))
            self.assertEqual(result["properties"]["neverRan"], ["a, 1.0"])
        self.assertIn("quiet on 1\n    never ran on a, 1.0\n", self.report("a", "b"))
        self.assertIn("Coverage: 1 of 1 line, 0 of 0 branches\n", self.report("a", "b"))
        self.assertNotIn("never ran on", self.report("b"))
        self.assertEqual(self.sarif("b"), [])

    def test_it_is_no_evidence_of_a_fix_or_of_a_fault_of_one_device(self) -> None:
        self.write("fires", device("b"), hit(3), end())
        self.write("idle", device("a"), shader(3), asserted(False), end())
        self.assertNotIn("no longer fires", self.report("--baseline", "fires", "idle"))
        self.assertIn("hit 1 time on b, 1.0; never ran on 1\n", self.report("fires", "idle"))


if __name__ == "__main__":
    unittest.main()
