"""Shaders from the real DXC: the modules in dxc/, and the same anew if `dxc` is on the path."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import dxc
from harness import BUILD, CLI, SUBJECT, Case, calls_of, line_of, listed, skip, stack_of, values_of

RICH = ["Od", "O3"]


def at(marker: str) -> int:
    return line_of("features.hlsl", marker)


class Fixtures(Case):
    modules = dxc.FIXTURES

    def dispatch(self, module: str, *options: str) -> dict[int, dict]:
        return self.watch(list(options), SUBJECT, self.modules / f"{module}.spv", "main")

    def test_the_modules_are_those_of_the_sources_and_commands(self) -> None:
        listed = (dxc.FIXTURES / "commands.txt").read_text()
        sources = {source.name: source.read_bytes() for source in dxc.SOURCES}
        for module, command in dxc.COMMANDS.items():
            self.assertIn(f"{command} -Fo {module}\n", listed)
            code = (self.modules / module).read_bytes()
            names = [command.split()[-1], *["shaderbreak.hlsl"] * ("disabled" not in module)]
            for name in names:
                self.assertTrue(sources[name] in code, f"{name} has changed; see dxc.py")

    def test_check_raises_no_alarm(self) -> None:
        self.assertEqual(self.call(CLI, "check", self.modules), "")
        notes = self.call(CLI, "check", "--pedantic", self.modules / "features.O3.spv")
        self.assertIn("The module is from DXC, and the layer allows for it", notes)
        notes = self.call(CLI, "check", "--pedantic", self.modules / "header.2018.spv")
        self.assertIn("from DXC, and the layer keeps the debug info from the driver", notes)

    def test_each_assert_has_its_own_line_and_count(self) -> None:
        counts = {"thrice": 3, "twice": 2, "once": 1, "plain": 1}
        right = {line_of("header.hlsl", marker): count for marker, count in counts.items()}
        for level in *dxc.LEVELS, "2018":
            with self.subTest(level=level):
                hits = self.dispatch(f"header.{level}")
                self.assertEqual({line: hit["count"] for line, hit in hits.items()}, right)
                for line, hit in hits.items():
                    self.assertEqual(calls_of(hit), [("main", line)])
                self.assertEqual(self.out.split()[:4], ["111", "111", "111", "101"])

    def test_with_debugging_off_no_condition_is_evaluated(self) -> None:
        for level in *dxc.LEVELS, "2018":
            for mode in "off", "live":
                options = [f"--set=debugging={mode}", "--set=breaks=always"]
                hits = self.dispatch(f"header.{level}", *options)
                self.assertEqual(list(hits), [line_of("header.hlsl", "plain")])
                self.assertEqual(self.out.split()[:4], ["10", "10", "10", "0"])

    def test_methods_templates_and_out_parameters_have_their_frames(self) -> None:
        right = {
            "in a method": ("Counter.add", {"this": {"count": 9}, "amount": 6}),
            "in a template": ("twice", {"value": [21, 4, 23], "sum": [42, 8, 46]}),
            "with out parameters": ("split", {"value": 35, "low": 3, "high": 3}),
        }
        for level in *RICH, "Od-Zi":
            hits = self.dispatch(f"features.{level}")
            self.assertEqual(self.out.split()[:3], ["0", "47", "57"])
            for marker, (function, values) in right.items():
                inner, outer = stack_of(hits[at(marker)])
                self.assertEqual((inner["function"], outer["function"]), (function, "main"))
                self.assertEqual(list(values_of(inner).items()), list(values.items()))

    def test_values_from_a_cbuffer_read_as_the_source_indexes_them(self) -> None:
        right = {
            "by_rows": ("float2x3", [[1, 2, 3], [5, 6, 7]]),
            "by_columns": ("float2x3", [[9, 13, 17], [10, 14, 18]]),
            "lamp": ("Light", {"color": [21, 4, 23], "range": 24}),
            "doubled": ("float3", [42, 8, 46]),
        }
        for level in *RICH, "Od-Zi":
            (frame,) = stack_of(self.dispatch(f"features.{level}")[at("plain")])
            types, values = values_of(frame, "type"), values_of(frame)
            self.assertEqual({name: (types[name], values[name]) for name in right}, right)
            self.assertEqual(values["unset"], [4, None, 3])

    def test_an_expression_reads_a_cbuffer_by_its_members(self) -> None:
        line = at("reads low")
        shown = "mul(columns, float3(1, 0, 2)); Scene.light.range"
        for build in dxc.LEVELS:
            stop = f"--break=features.hlsl:{line} if rows[1][2] == 7 show {shown}"
            hit = self.dispatch(f"features.{build}", stop)[line]
            self.assertEqual(list(listed(hit, "shown").values()), [[43, 46], 24], build)

    def test_a_breakpoint_shows_what_its_line_reads(self) -> None:
        line = at("reads low")
        for build in *RICH, "Od-Zi", "disabled":
            hit = self.dispatch(f"features.{build}", f"--break=features.hlsl:{line}")[line]
            values = values_of(stack_of(hit)[0])
            self.assertEqual((values["total"], values["low"]), (35, 3), build)

    def test_with_lines_alone_an_inlined_helper_is_named_by_the_source(self) -> None:
        hits = self.dispatch("features.O3-Zi")
        for marker, function in ("in a method", "add"), ("in a template", "twice"):
            self.assertEqual(calls_of(hits[at(marker)]), [(function, at(marker))])
        self.assertEqual(calls_of(hits[at("plain")]), [("main", at("plain"))])
        self.assertEqual(self.said.count("from a caller that is not known"), 3)

    def test_vertex_and_pixel_shaders(self) -> None:
        vertex, pixel, lit = (
            line_of("surface.hlsl", marker)
            for marker in ("in the vertex shader", "in the pixel shader", "lit")
        )
        stop = f"--break=surface.hlsl:{lit} if SV_Position.x == 7.5 && SV_Position.y < 2"
        stop += " && SHADE == 0.5"
        for level in dxc.LEVELS:
            with self.subTest(level=level):
                stages = [self.modules / f"{stage}.{level}.spv" for stage in ("vertex", "pixel")]
                hits = self.watch([stop], SUBJECT, "--draw", *stages)
                self.assertEqual(self.out.split()[0], str(0xFFFFFFFF))
                counts = {line: hit["count"] for line, hit in hits.items()}
                self.assertEqual(counts, {vertex: 1, pixel: 1, lit: 2})
                self.assertEqual(calls_of(hits[vertex]), [("vertex", vertex)])
                self.assertEqual(calls_of(hits[pixel]), [("pixel", pixel)])
                if level != "O3-Zi":
                    self.assertEqual(values_of(stack_of(hits[vertex])[0])["corner"], [0, 1])
                    values = values_of(stack_of(hits[pixel])[0])
                    self.assertEqual((values["place"], values["light"]), ([3, 5], 1))


class Recompiled(Fixtures):
    @classmethod
    def setUpClass(cls) -> None:
        if not shutil.which("dxc"):
            skip("dxc is not on the path")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.modules = Path(folder.name)
        dxc.compile_all(cls.modules)

    def test_the_value_oracle(self) -> None:
        oracle = Path(__file__).parents[1] / "oracle/oracle.py"
        seeds = "1-5,15,27,53,258,297"
        command = [sys.executable, "-B", oracle, BUILD, self.driver, seeds, "--language=hlsl"]
        self.assertEqual(subprocess.run([*command, "--validate"]).returncode, 0)


if __name__ == "__main__":
    unittest.main()
