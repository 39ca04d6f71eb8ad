"""What code scanning and test services need of SARIF and JUnit."""

import json
import subprocess
import unittest

from events import device, end, event, hit, shader
from support import ReportTest


def uri_of(result: dict) -> str:
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


class Sarif(ReportTest):
    def fingerprints(self, *hits: str, options: tuple[str, ...] = ()) -> list[str]:
        results = self.sarif(*options, self.write("log", device(), *hits, end()))
        results.sort(
            key=lambda each: each["locations"][0]["physicalLocation"]["region"]["startLine"]
        )
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    def test_paths_are_those_of_the_repository(self) -> None:
        for name in ["s/a.frag", "s/b.frag", "t/b.frag", "s/é c.frag", "d.frag", "s/d.frag"]:
            self.write(name)
        expected = {
            "a.frag": "s/a.frag",
            "C:\\ci\\7\\s\\b.frag": "s/b.frag",
            "../t/b.frag": "t/b.frag",
            "b.frag": "b.frag",
            "é c.frag": "s/%C3%A9%20c.frag",
            "/ci/s/d.frag": "s/d.frag",
            "d.frag": "d.frag",
            "/sdk/other/a.frag": "file:///sdk/other/a.frag",
        }
        hits = [hit(line, file=file) for line, file in enumerate(expected, 1)]
        self.write("log", device(), *hits, end())
        self.assertIn("a.frag", map(uri_of, self.sarif("log")))
        for command in (["init", "-q"], ["add", "."]):
            subprocess.run(["git", *command], cwd=self.folder, check=True)
        self.assertCountEqual(map(uri_of, self.sarif("log")), expected.values())

    def test_a_fingerprint_outlasts_a_move_and_tells_equal_lines_apart(self) -> None:
        before = self.fingerprints(hit(3, source="A(x);"), hit(5, source="A(x);"))
        self.assertEqual(len(set(before)), 2)
        self.write("old", device(), hit(13, source="A(x);"), end())
        moved = hit(13, source="  A(x);", shader="bb", count=9), hit(15, source="A(x);")
        self.assertEqual(self.fingerprints(*moved, options=("--baseline", "old")), before)
        self.assertNotIn(self.fingerprints(hit(3, source="A(y);"))[0], before)

    def test_every_rule_is_declared_with_help(self) -> None:
        finding = event("finding", severity="error", rule="line-order", message="m")
        fault = event("catch", check="nan", file="a.frag", line=4, count=1)
        self.write("log", device(), hit(3), fault, finding, event("setting", message="m"))
        (run,) = json.loads(self.report("--format", "sarif", "log"))["runs"]
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        self.assertEqual(len(rules), len(run["tool"]["driver"]["rules"]))
        used = {result["ruleId"] for result in run["results"]}
        self.assertEqual(used, {"break", "nan", "check-line-order", "setting", "unfinished"})
        for name in used:
            for key in ("shortDescription", "fullDescription", "help"):
                self.assertTrue(rules[name][key]["text"], name)

    def test_a_stack_is_a_flow_from_the_outermost_caller(self) -> None:
        stack = [
            {"function": "leaf", "file": "a.frag", "line": 3, "locals": []},
            {"function": "main", "file": "a.frag", "line": 9, "locals": []},
        ]
        log = device(), hit(3, samples=[{"invocation": {}, "stack": stack}]), hit(4), end()
        first, second = self.sarif(self.write("log", *log))
        steps = first["codeFlows"][0]["threadFlows"][0]["locations"]
        lines = [step["location"]["physicalLocation"]["region"]["startLine"] for step in steps]
        self.assertEqual(lines, [9, 3])
        self.assertEqual(second["codeFlows"], [])


class Junit(ReportTest):
    def names(self, *devices: str) -> list[tuple[str, str]]:
        runs = [each + shader(3) + end() for each in devices]
        cases = self.junit(self.write("log", *runs)).iter("testcase")
        return [(case.get("classname"), case.get("name")) for case in cases]

    def test_names_outlast_a_driver_update(self) -> None:
        old = self.names(device("llvmpipe (LLVM 15.0.6, 256 bits)", driver="Mesa 22.3.6"))
        new = self.names(device("llvmpipe (LLVM 23.1.1-rc1, 256 bits)", driver="Mesa 26.2"))
        self.assertEqual(old, new)
        self.assertEqual(old[1], ("shaderbreak.llvmpipe (LLVM, 256 bits)", "a.frag:3"))

    def test_no_two_cases_share_a_name_and_no_class_has_a_second_dot(self) -> None:
        names = self.names(device("A Inc. 680", driver="1.0"), device("A Inc. 680", driver="2.0"))
        self.assertEqual(len(set(names)), 4)
        classes = {"shaderbreak.A Inc_ 680", "shaderbreak.A Inc_ 680 #2"}
        self.assertEqual({name for name, _ in names}, classes)


if __name__ == "__main__":
    unittest.main()
