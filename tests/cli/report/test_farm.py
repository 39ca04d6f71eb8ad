"""One program on each of $DRIVERS, and the page in a browser."""

import html
import json
import os
import re
import signal
import subprocess
import unittest

from events import hostile_log
from support import BUILD, HOSTILE, TAMED, ReportTest

# Appended to the page, so that the browser itself says what it shows.
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const shown = selector => all(selector).filter(node => node.offsetParent);
function type(text) {
  const box = document.getElementById('filter');
  box.value = text;
  box.dispatchEvent(new Event('input'));
  return [shown('tbody tr').length, shown('section').length];
}
const seen = {
  table: shown('tbody tr').map(row => [...row.cells].map(cell => cell.textContent.trim())),
  points: all('figure').map(plot => [...plot.querySelectorAll('circle')]
    .map(dot => [dot.cx.baseVal.value, dot.cy.baseVal.value])),
  sources: shown('.source').map(node => node.textContent),
  text: document.body.innerText,
  filtered: ['LIGHT = -0.5', 'farm.vert', 'no such thing', ''].map(type),
  firedOnly: (document.getElementById('only').click(), shown('tbody tr').length),
  scripts: all('script').length, loads: all('[src], link').length, ran: 'ran' in window,
};
document.body.innerHTML = '<pre id=seen></pre>';
document.getElementById('seen').textContent = JSON.stringify(seen);
</script>"""


class Farm(ReportTest):
    def run_subject(self, driver: str, log: str, *arguments: str) -> int:
        environment = {
            "XDG_DATA_DIRS": f"{BUILD}/tests/layers/new/share",
            "VK_DRIVER_FILES": driver,
            "VK_SHADERBREAK_ENABLE": "1",
            "VK_SHADERBREAK_STDERR": "never",
            "VK_SHADERBREAK_LOG": log,
        }
        command = [BUILD / "bin/report-subject", *arguments]
        return subprocess.run(command, env=environment, cwd=self.folder, timeout=120).returncode

    def browse(self, *logs: str) -> dict:
        page = self.write("page.html", self.report("--format", "html", *logs), PROBE)
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
        options += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        options += [f"--user-data-dir={self.folder}/profile", "--dump-dom"]
        done = subprocess.run(
            ["chromium", *options, (self.folder / page).as_uri()], capture_output=True, timeout=120
        )
        seen = re.search('<pre id="seen">(.*)</pre>', done.stdout.decode())
        self.assertTrue(seen, done.stderr)
        return json.loads(html.unescape(seen[1]))

    def test_three_drivers(self) -> None:
        drivers = os.environ["DRIVERS"].split(":")
        for i, driver in enumerate(drivers):
            self.assertEqual(self.run_subject(driver, f"{i}.jsonl"), 0)

        text = self.report(".")
        self.assertRegex(text, r"2 of 3 sites fired in 3 runs on 3 devices, from 3 logs; 0 runs")
        self.assertRegex(text, r"farm.frag:12: .* 4 times only on SwiftShader.*; quiet on 2")
        self.assertIn("light = -0.5", text)

        failures = [
            [case.get("name") for case in suite.findall("testcase[failure]")]
            for suite in self.junit(".")
        ]
        self.assertEqual(failures, [["farm.frag:12", "farm.frag:19"]] + [["farm.frag:19"]] * 2)

        rare, common = self.sarif(".")
        self.assertEqual((rare["properties"]["hits"], common["properties"]["hits"]), (4, 3))
        self.assertEqual(len(rare["properties"]["quiet"]), 2)
        frames = [frame["location"]["physicalLocation"] for frame in rare["stacks"][0]["frames"]]
        self.assertEqual([frame["region"]["startLine"] for frame in frames], [12, 20])

        page = self.browse(".")
        table = [["farm.frag:12", "4", "quiet", "quiet"], ["farm.frag:19", "1", "1", "1"]]
        self.assertEqual(page["table"], [*table, ["farm.vert:7", "quiet", "quiet", "quiet"]])
        diagonal = [[5.5, 14.5], [7.5, 10.5], [9.5, 6.5], [11.5, 2.5]]
        self.assertEqual([sorted(plot) for plot in page["points"]], [diagonal, [[3.5, 5.5]] * 3])
        self.assertIn("DebugAssert(light >= 0.0);", page["sources"][0])
        self.assertIn("light = -0.5", page["text"])
        self.assertNotIn("Did not finish", page["text"])
        self.assertEqual(page["filtered"], [[1, 1], [1, 0], [0, 0], [3, 2]])
        self.assertEqual(page["firedOnly"], 2)

        self.assertEqual(self.run_subject(drivers[0], "0.jsonl", "die"), -signal.SIGKILL)
        self.assertEqual(self.sarif(".")[-1]["ruleId"], "unfinished")

    def test_hostile_strings_stay_text_in_a_browser(self) -> None:
        page = self.browse(self.write("log", hostile_log(HOSTILE)))
        self.assertEqual(page["sources"], [f"3 | {TAMED}"])
        self.assertIn(f"Did not finish on {TAMED}", page["text"])
        self.assertEqual((page["scripts"], page["loads"], page["ran"]), (2, 0, False))


if __name__ == "__main__":
    unittest.main()
