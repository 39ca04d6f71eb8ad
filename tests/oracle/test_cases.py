"""Small shaders that optimizers and compilers once made the layer misread, and the oracle's judge.

CTest gives the build folder and the driver.
"""

import copy
import os
import tempfile
import unittest
from pathlib import Path

import oracle
from builds import BARE, FAST, NO_BLOCKS, PLAIN, ROUND_TRIP, SMALL, Build, Workshop, module_of
from judge import INEXACT, judge_stop

PREAMBLE = """#version 430
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint o[]; };
"""
OPTIMIZED = [FAST, SMALL, ROUND_TRIP]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        tree = Path(os.environ["BUILD"])
        self.workshop = Workshop(tree, os.environ["MAIN_DRIVER"], Path(folder.name), True)

    def stop(self, text: str, build: Build, condition: str = "", flags: tuple = ()) -> None:
        """Runs one invocation on zeros, with a breakpoint at the line that says `// here`."""
        text = PREAMBLE + text
        self.workshop.compile("a", text, [build], list(flags))
        marked = [n for n, line in enumerate(text.split("\n"), 1) if "// here" in line]
        _, events = self.workshop.run(
            [module_of("a", build)], [f"a.comp:{line}{condition}" for line in marked]
        )
        hits = [event for event in events if event["event"] == "hit"]
        self.count = sum(hit["count"] for hit in hits)
        self.said = " ".join(e["message"] for e in events if e["event"] == "breakpoint")
        self.locals = [
            {local["name"]: local for local in sample["stack"][0]["locals"]}
            for hit in hits
            for sample in hit["samples"]
        ]

    def values(self, name: str, key: str = "value") -> list:
        return [each[name].get(key) for each in self.locals]


class Values(Case):
    AGAIN = """void main() {
        uint first = max(o[1], 3u), second = max(o[2], 4u);
        uint again = first;
        again = second;
        o[0] = again;
        again = first;
        uint once = max(first, 4u);
        o[3] = again + once + second; // here
        %s }"""

    def test_a_repeated_value_is_not_taken_for_the_one_before_it(self) -> None:
        for build in OPTIMIZED:
            self.stop(self.AGAIN % "", build)
            self.assertEqual((self.values("again"), self.values("once")), ([None], [4]))
            self.stop(self.AGAIN % "DebugBreak();", build)
            self.assertEqual(self.values("again"), [3, 3])

    def test_a_dropped_component_is_not_shown_or_tested(self) -> None:
        text = """void main() {
            uint m = o[9] + 1u; uvec3 v = uvec3(m, 4u, 5u);
            for (uint i = 0u; i < 3u; i++) {
                if (v.z == 0u) return;
                v.zx = uvec2(7u, 9u);
            }
            o[0] = m; // here
        }"""
        self.stop(text, PLAIN, " if v.x == 9")
        self.assertEqual(self.values("v"), [[9, 4, 7]])
        self.stop(text, FAST)
        self.assertIn((self.values("v")[0] or [None])[0], (None, 9))
        self.assertEqual(self.values("m"), [1])
        self.stop(text, FAST, " if v.x == 9")
        self.assertIn("v is unavailable", self.said)

    def test_text_alone_proves_no_value(self) -> None:
        text = """#define PP ++
        void main() {
            uint x = max(o[0], 5u);
            const uint fixed_ = max(x, 6u);
            o[1] = x + fixed_;
            %s;
            o[2] = 1u; // here
        }"""
        for statement in "x PP", "HIDDEN", "":
            self.stop(text % statement, FAST, flags=("-DHIDDEN=x++",))
            self.assertEqual((self.values("x"), self.values("x", "last_known")), ([None], [5]))
            self.assertEqual(self.values("fixed_"), [6])
        self.stop(text % "x PP", FAST, " if x == 5")
        self.assertIn("x is unavailable", self.said)
        self.stop(text % "", FAST, " if x == 5")
        self.assertIn("tests the last known value of x", self.said)
        self.assertEqual(self.count, 1)

    def test_a_variable_outlives_a_loop_on_its_line(self) -> None:
        text = "void main() { uint z = o[0];\nuint w = 0u; while (w++ < z + 2u) {}\nDebugBreak(); }"
        for build in PLAIN, FAST:
            self.stop(text, build)
            self.assertEqual(self.values("w"), [3])

    def test_a_namesake_whose_block_has_ended_hides_nothing(self) -> None:
        text = "void main() {\nuint depth = 1;\n{ uint depth = 7;\n%s }\nDebugBreak(); }"
        self.stop(text % "", NO_BLOCKS)
        self.assertEqual(self.values("depth"), [1])
        self.stop(text % "", BARE)
        self.assertEqual(self.values("depth (line 7)") + self.values("depth (line 8)"), [1, 7])
        self.stop(text % "o[0] = depth; // here\n", BARE)
        self.assertEqual([each["depth"]["value"] for each in self.locals if "depth" in each], [7])

    def test_the_run_tells_whether_a_variable_has_been_set(self) -> None:
        text = """void main() {
            for (uint n = 0u; n < 3u; n++) {
                uint kind, wide[32][3];
                if (n == 0u) kind = 5u;
                if (n == 1u) kind = 6u;
                wide[10u + n] = uint[3](1u, 2u, 3u);
                o[n] = n; // here
            }
        }"""
        self.stop(text, PLAIN)
        self.assertEqual(self.values("kind"), [5, 6, None])
        self.assertEqual(self.values("kind", "unavailable")[2], "it has not been set yet")
        for n, wide in enumerate(self.values("wide")):
            self.assertEqual(wide, [[1, 2, 3] if i == 10 + n else None for i in range(32)])
        self.stop(text, PLAIN, " if kind != 5")
        self.assertEqual(self.values("n"), [1])
        self.stop(text, PLAIN, " if wide[n + 10][2] == 3 && n > 0 || wide[n][0] >= 0")
        self.assertEqual(self.values("n"), [1, 2])


class Stops(Case):
    def test_a_breakpoint_stays_in_its_function(self) -> None:
        text = "uint f() {\n%s\nreturn o[0];\n} %s\nvoid main() {\no[1] = f();\n}"
        for build in PLAIN, FAST:
            self.stop(text % ("", "// here"), build)
            self.assertEqual(self.count, 0)
            self.assertIn("is in another function", self.said)
            self.stop(text % ("// here", ""), build)
            self.assertEqual(self.count, 1)

    def test_every_round_of_an_unrolled_loop_is_counted(self) -> None:
        text = """void main() {
            uint total = 0u;
            %s for (int i = 0; i < 5; i++) {
                %s // here
            }
            o[9] = total; %s
        }"""
        for statement in "total += o[i];", "o[i] = 1u;":
            for ending in "", "if (total == 99u) DebugBreak();":
                self.stop(text % ("[[unroll]]", statement, ending), FAST)
                self.assertEqual(self.count, 5)
                self.assertIn(INEXACT, self.said)
                self.stop(text % ("", statement, ending), FAST)
                self.assertEqual((self.count, self.said), (5, ""))

    def test_a_line_that_is_carried_into_another_branch_is_not_reached_there(self) -> None:
        text = """void main() {
            const bool FAST = true;
            if (o[0] == %du) {
                o[1] = 1u; // here
            } else {
                if (FAST) o[2] = 2u;
            }
        }"""
        for value, count in (7, 0), (0, 1):
            self.stop(text % value, PLAIN)
            self.assertEqual(self.count, count)


class Judge(Case):
    def test_it_notices_a_wrong_value_count_or_stack(self) -> None:
        trial = oracle.prepare(self.workshop, 3)
        _, events = self.workshop.run([module_of(trial.name, PLAIN)], [])

        def faults(spoil: str) -> list[str]:
            spoilt = copy.deepcopy(events)
            hit = next(event for event in spoilt if event["event"] == "hit")
            frame = hit["samples"][0]["stack"][0]
            number = next(each for each in frame["locals"] if each["type"] == "uint")
            if spoil:
                {"count": hit, "line": frame, "value": number}[spoil][spoil] += 1
            stop = next(stop for stop in trial.stops if stop.line == hit["line"])
            return judge_stop(PLAIN, trial.program, stop, spoilt).faults

        self.assertEqual(faults(""), [])
        for spoil in "count", "line", "value":
            self.assertTrue(faults(spoil), spoil)


if __name__ == "__main__":
    unittest.main()
