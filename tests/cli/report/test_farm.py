"""One program on each of $DRIVERS. tests/editor/test_report.js has the page in a browser."""

import os
import signal
import subprocess
import unittest

from support import BUILD, SHADERBREAK, ReportTest

DRIVERS = os.environ["DRIVERS"].split(":")
SUBJECT = BUILD / "bin/report-subject"
STATEMENT = r"12 \| +DebugAssert\(light >= 0.0 &&\n +13 \| +light <= 1.0\);\n"


class Farm(ReportTest):
    def run_subject(self, driver: str, log: str, *arguments: str) -> int:
        environment = {
            "XDG_DATA_DIRS": f"{BUILD}/tests/layers/new/share",
            "VK_DRIVER_FILES": driver,
            "VK_SHADERBREAK_ENABLE": "1",
            "VK_SHADERBREAK_STDERR": "never",
            "VK_SHADERBREAK_LOG": log,
        }
        command = [SUBJECT, *arguments]
        return subprocess.run(command, env=environment, cwd=self.folder, timeout=120).returncode

    def failures(self, log: str) -> list[list[str]]:
        suites = self.junit(log)
        return [[case.get("name") for case in each.findall("testcase[failure]")] for each in suites]

    def test_three_drivers(self) -> None:
        for i, driver in enumerate(DRIVERS):
            self.assertEqual(self.run_subject(driver, f"{i}.jsonl"), 0)

        text = self.report(".")
        self.assertRegex(text, r"2 of 4 sites fired in 3 runs on 3 devices, from 3 logs; 0 runs")
        self.assertRegex(text, r"farm.frag:13: .* 4 times only on SwiftShader.*; quiet on 2")
        self.assertRegex(text, STATEMENT)
        self.assertIn("light = -0.5", text)
        self.assertNotIn("never ran", text)
        expected = [["farm.frag:13", "farm.frag:20"]] + [["farm.frag:20"]] * 2
        self.assertEqual(self.failures("."), expected)

        rare, common = self.sarif(".")
        self.assertEqual((rare["properties"]["hits"], common["properties"]["hits"]), (4, 3))
        self.assertEqual(len(rare["properties"]["quiet"]), 2)
        region = rare["locations"][0]["physicalLocation"]["region"]
        self.assertEqual((region["startLine"], region["endLine"]), (12, 13))
        frames = [frame["location"]["physicalLocation"] for frame in rare["stacks"][0]["frames"]]
        self.assertEqual([frame["region"]["startLine"] for frame in frames], [13, 23])

        self.assertEqual(self.run_subject(DRIVERS[0], "0.jsonl", "die"), -signal.SIGKILL)
        self.assertEqual(self.sarif(".")[-1]["ruleId"], "unfinished")

    def test_two_files_of_one_name(self) -> None:
        said = subprocess.run(
            [SHADERBREAK, "run", "--set", "coverage=true", "--log", "log", SUBJECT, "twin"],
            env={"VK_DRIVER_FILES": DRIVERS[-1]},
            cwd=self.folder,
            capture_output=True,
            text=True,
        ).stderr
        self.assertRegex(said, STATEMENT)
        self.assertIn("7 hits at 3 sites", said)
        self.assertIn("farm.frag:13: DebugBreak in shade(), 4 times", said)
        self.assertIn("in main() (DebugAssert(pixel != ivec2(3, 5));), 1 time", said)
        self.assertIn("in main() (DebugAssert(pixel.x != 7 || pixel.y > 1);), 2 times", said)
        self.assertIn("; 1 assert NEVER RAN\n", said)
        self.assertRegex(
            said, r"coverage .*; 1 of 6 asserts never ran\n  never ran  farm.frag:22\n"
        )
        self.assertEqual(self.report("--format", "lcov", "log").count("SF:farm.frag@"), 2)
        text = self.report("log")
        self.assertIn("3 of 6 sites fired", text)
        self.assertIn("farm.frag:13 (DebugAssert(pixel.x >= 0 && light <= 1.0);): quiet", text)
        self.assertEqual(len(set(self.failures("log")[0])), 3)


if __name__ == "__main__":
    unittest.main()
