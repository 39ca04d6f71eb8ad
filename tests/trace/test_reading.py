"""`shaderbreak trace`, and the traces of the HTML report."""

import html
import json
import random
import re
import subprocess
import unittest

from support import CLI, Case, line_of

HOSTILE = "</pre><script>window.ran=1</script>\x1b[2J"
PROBE = """<script>
const slider = document.querySelector('.trace input');
function at(step) {
  slider.value = step;
  slider.dispatchEvent(new Event('input'));
  const shown = [...document.querySelectorAll('.step')].filter(node => node.offsetParent);
  return [shown.map(node => node.textContent), document.querySelector('.here').textContent];
}
const seen = {last: at(slider.max), first: at(0), ran: 'ran' in window};
document.body.innerHTML = '<pre id=seen></pre>';
document.getElementById('seen').textContent = JSON.stringify(seen);
</script>"""


class Reading(Case):
    recorded = ""

    def setUp(self) -> None:
        super().setUp()
        if not Reading.recorded:
            self.record("global_id.x == 2", "push=50 rounds.comp")
            Reading.recorded = self.log.read_text()
        self.log.write_text(Reading.recorded)

    def make_hostile(self) -> None:
        spelled = json.dumps(HOSTILE)[1:-1]
        text = Reading.recorded.replace("// write", spelled).replace('"small"', f'"{spelled}"')
        self.log.write_text(text.replace('"sum_up"', f'"{spelled}"'))

    def test_values_stand_beside_their_lines_and_only_long_loops_fold(self) -> None:
        listing = self.cli("trace", self.log)
        self.assertRegex(
            listing, r"\n +18 \|     uint id = .*id = 2  \[.*gl_GlobalInvocationID.x = 2"
        )
        self.assertIn("sum_up(count = 50, calls = 1) in rounds.comp\n", listing)
        self.assertEqual(re.findall(r"\.\.\. (\d+) more rounds", listing), ["47"])
        self.assertEqual(re.findall(r"// add +sum = (\d+)", listing), ["0", "3", "0", "3", "3675"])
        self.assertRegex(listing, r"// sum +returns 3675\n")
        self.assertEqual(self.cli("trace", "--all", self.log).count("// add"), 52)

    def test_why_goes_through_calls_memory_and_branches_but_not_by_names(self) -> None:
        chain = self.why("data[10]")
        links = {(link["name"], link["line"]): link["through"] for link in chain}
        self.assertEqual(links["data[2]", line_of("rounds.comp", "write")], "data")
        self.assertEqual(links["sum_up()", line_of("rounds.comp", "sum")], "data")
        self.assertEqual(links["push.rounds", line_of("rounds.comp", "pair")], "branch")
        # It kept `gain` from being assigned.
        self.assertEqual(links["push.boost", line_of("rounds.comp", "boost")], "branch")
        self.assertIn("data[20]", {link["name"] for link in chain})

        names = {link["name"] for link in self.why("large")}
        self.assertEqual(
            names,
            {
                "large",
                "sum_up()",
                "sum",
                "i",
                "STRIDE",
                "condition",
                "count",
                "pair.y",
                "push.rounds",
            },
        )
        # The same variable of the other call has no part in it.
        self.assertEqual(
            [link["value"] for link in self.why("small") if link["name"] == "sum"], [3, 0, 0]
        )
        self.assertNotIn(
            line_of("rounds.comp", "aside"), {link["line"] for link in self.why("data[2]")}
        )

    def test_why_takes_a_part_and_a_step_and_sums_up_the_inputs(self) -> None:
        self.assertEqual(
            [link["name"] for link in self.why("pair.x")],
            ["pair.x", "id", "gl_GlobalInvocationID.x"],
        )
        self.assertEqual(self.why("calls", "--step=3")[0]["value"], 0)
        text = self.cli("trace", "--why", "large", self.log)
        self.assertIn("      sum = 3675, the last of 50  <- ", text)
        self.assertRegex(
            text, r"made from these inputs:\n  STRIDE = 3, .*\ndecided by .*\n  push.rounds = 50, "
        )

    def test_with_no_lines_each_step_names_its_instruction(self) -> None:
        self.record("global_id.x == 2", "push=3 rounds-bare.comp")
        listing = self.cli("trace", self.log)
        self.assertNotRegex(listing, r"\d : +(\n|%)")
        self.assertRegex(listing, r"\d : IMul %\d+ %\d+ +%\d+ = 6\n")
        self.assertRegex(listing, r"\d : Return\n")
        self.assertRegex(
            self.cli("trace", "--why=set0_binding0[2]", self.log), r"word \d+ \| IMul "
        )

    def test_a_line_lists_each_input_once_and_only_the_parts_that_it_used(self) -> None:
        self.record("global_id.x == 2", "push=0 reads.comp")
        listing = self.cli("trace", self.log)
        self.assertIn("[max = 0, x = 0]\n", listing)
        self.assertIn("[data.length() = 16384]\n", listing)
        self.assertIn("[gl_GlobalInvocationID.x = 2, gl_GlobalInvocationID.y = 0]\n", listing)
        self.assertNotIn("unavailable", listing + self.cli("trace", "--why=data[2]", self.log))
        columns = {line.index(" = 0  [") for line in listing.splitlines() if "aligned" in line}
        self.assertEqual(len(columns), 1, listing)
        # An assignment on the line that declares a parameter is no argument.
        self.assertIn("tripled(v = 2)", listing)
        self.assertNotIn("tripled(v = 6)", listing)
        self.assertRegex(listing, r"return v; } +v = 6")

    def test_what_is_not_there_is_an_error(self) -> None:
        for words, status, said in (
            (
                ["--why", "pair.z"],
                1,
                "no trace has a value of pair.z; the last trace ends with data[10], ",
            ),
            (["--number", "2"], 1, "has only 1 trace"),
            (["--number", "0"], 2, "takes a number from 1"),
            (["--json"], 2, "go with --why"),
        ):
            self.assertEqual(self.cli("trace", *words, self.log, status=status), "")
            self.assertIn(said, self.said)
        self.cli("trace", "missing.jsonl", status=2)
        self.log.write_text(Reading.recorded.splitlines()[0] + "\n")
        self.cli("trace", self.log, status=1)
        self.assertIn("has no trace", self.said)

    def test_damaged_traces_are_shown_or_refused(self) -> None:
        dice = random.Random(1)
        (trace,) = self.read_log()
        trace["steps"] = trace["steps"][:20] + trace["steps"][-6:]
        line = json.dumps(trace)
        spots = [m.span() for m in re.finditer(r'\b\d+\b|"[a-z]+"(?!:)|\[[\d, ]*\]|true', line)]
        junk = [
            "0",
            "1",
            "7",
            "4294967295",
            "-1",
            "1e99",
            "null",
            '"struct"',
            '"array"',
            "[]",
            "[[9], {}]",
            "{}",
            '""',
        ]
        lines = []
        for _ in range(300):
            damaged = line
            for start, end in sorted(dice.sample(spots, 3), reverse=True):
                damaged = damaged[:start] + dice.choice(junk) + damaged[end:]
            lines.append(damaged)
        self.log.write_text("\n".join(lines) + "\n")
        shown = self.cli("trace", self.log, status=2).count("at the end")
        self.assertTrue(30 < shown < 300, shown)
        self.assertIn("this trace cannot be read", self.said)
        self.cli("trace", "--why", "data[10]", self.log, status=2)
        self.assertIn(
            subprocess.run(
                [CLI, "report", "--format=html", self.log], capture_output=True
            ).returncode,
            (0, 2),
        )

    def test_the_page_has_the_listing_and_why_and_text_stays_text(self) -> None:
        self.make_hostile()
        page = self.cli("report", "--format=html", self.log)
        self.assertIn("47 more rounds", page)
        self.assertIn("<summary>why data[10] = ", page)
        self.assertEqual(page.count("<script>"), 1)
        for text in (
            page,
            self.cli("trace", self.log),
            self.cli("trace", "--why=data[2]", self.log),
        ):
            self.assertNotIn("\x1b", text)
            self.assertIn("\\x1b[2J", text)
        self.assertIn("has traces", self.cli("report", self.log))

    def test_the_slider_steps_in_a_browser(self) -> None:
        self.make_hostile()
        page = self.folder / "page.html"
        page.write_text(self.cli("report", "--format=html", self.log) + PROBE)
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
        options += [
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={self.folder}/profile",
        ]
        done = subprocess.run(
            ["chromium", *options, "--dump-dom", page.as_uri()], capture_output=True, timeout=200
        )
        seen = json.loads(
            html.unescape(re.search('<pre id="seen">(.*)</pre>', done.stdout.decode())[1])
        )
        ((first,), first_line), ((last,), _) = seen["first"], seen["last"]
        self.assertTrue(first.startswith("step 1 of ") and first_line.endswith("// id"), seen)
        self.assertIn("    large = 3675\n", last)
        self.assertNotIn("large", first)
        self.assertFalse(seen["ran"])


if __name__ == "__main__":
    unittest.main()
