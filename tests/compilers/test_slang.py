"""Shaders from the real slangc."""

import shutil
import unittest
from pathlib import Path

from harness import (
    CLI,
    HERE,
    SHADERS,
    SUBJECT,
    Case,
    calls_of,
    line_of,
    listed,
    stack_of,
    values_of,
)


class Slang(Case):
    FIRING = ["in a method", "in a generic", "after the calls", "constant", "plain"]

    def compile(self, file: str, flags: str) -> None:
        options = ["-I", SHADERS, "-target", "spirv", *flags.split()]
        self.call("slangc", HERE / file, *options, "-fvk-use-entrypoint-name", "-o", "a.spv")

    def run_compiled(self, *options: str, entry: str = "main") -> dict[int, dict]:
        return self.watch(list(options), SUBJECT, "a.spv", entry)

    def test_each_assert_is_a_site_at_its_own_line_at_every_level(self) -> None:
        lines = sorted(line_of("features.slang", marker) for marker in self.FIRING)
        for debug in range(4):
            for level in range(4):
                with self.subTest(debug=debug, level=level):
                    self.compile("features.slang", f"-g{debug} -O{level}")
                    self.assertEqual(self.call(CLI, "check", "a.spv"), "")
                    hits = self.run_compiled()
                    self.assertEqual(self.out.split()[:3], ["0", "7", "24"])
                    self.assertEqual([hit["count"] for hit in self.hits], [1] * len(lines))
                    if debug:
                        self.assertEqual(sorted(hits), lines)

    def test_an_assert_is_quiet_with_debugging_off(self) -> None:
        self.compile("features.slang", "-g2")
        hits = self.run_compiled("--set=debugging=off", "--set=breaks=always")
        self.assertEqual(list(hits), [line_of("features.slang", "plain")])

    def test_buffers_and_constants_read_as_the_source_has_them(self) -> None:
        line = line_of("buffers.slang", "last")
        stop = f"--break=buffers.slang:{line} if STEPS == 3 show look.weights[1]; tile[0] * data.length()"
        for flags in "-g2 -O0", "-g1 -O3":
            self.compile("buffers.slang", flags)
            hit = self.run_compiled(stop)[line]
            self.assertEqual(list(listed(hit, "shown").values()), [25, 3 * 16384])
            look = listed(hit, "globals")["look"]
            self.assertEqual(look["rows"], [[1, 2, 3], [5, 6, 7]])
            self.assertEqual(look["columns"], [[9, 13, 17], [10, 14, 18]])

    def test_methods_generics_and_modules_have_their_frames(self) -> None:
        area = line_of("shapes.slang", "in a module")
        for level in "-O0", "-O1", "-O3":
            with self.subTest(level=level):
                self.compile("features.slang", f"-g2 {level}")
                self.run_compiled(f"--break=shapes.slang:{area} if sv_dispatchthreadid.x == 0")
                stacks = {
                    hit["samples"][0]["stack"][0]["function"]: hit["samples"][0]["stack"]
                    for hit in self.hits
                }
                self.assertEqual(
                    [frame["function"] for frame in stacks["Square.area"]],
                    ["Square.area", "total_area", "main"],
                )
                self.assertEqual(
                    values_of(stacks["Counter.add"][0]), {"amount": 6, "this": {"count": 7}}
                )
                generic = values_of(stacks["total_area"][0])
                self.assertEqual((generic["total"], "i" in generic), (13, False))
                self.assertEqual(values_of(stacks["main"][0])["depth"], 1)

    def test_matrices_read_as_the_source_indexes_them_in_both_layouts(self) -> None:
        matrix = [[1, 2, 3], [4, 5, 6]]
        for layout in "row", "column":
            self.compile("types.slang", f"-g2 -O0 -matrix-layout-{layout}-major")
            self.assertEqual(self.call(CLI, "check", "a.spv"), "")
            (hit,) = self.run_compiled().values()
            frame = hit["samples"][0]["stack"][0]
            names = ["usual", "rows", "columns"]
            values, types = values_of(frame), values_of(frame, "type")
            self.assertEqual([values[name] for name in names], [matrix] * 3)
            self.assertEqual([types[name] for name in names], ["float2x3"] * 3)
            self.assertEqual(values["all"], dict.fromkeys(names, matrix))
            self.assertEqual(values["copy"], {"next": "0x1230", "weight": 0.5})

    def test_separate_debug_info_is_found_in_a_symbol_folder(self) -> None:
        self.compile("features.slang", "-g2 -separate-debug-info")
        self.assertEqual(list(self.run_compiled()), [None])
        hit = self.run_compiled(f"--set=symbols={self.folder}")[line_of("features.slang", "plain")]
        self.assertEqual(values_of(hit["samples"][0]["stack"][0])["area"], 13)

    def test_a_name_alone_gives_only_a_last_known_value(self) -> None:
        self.compile("features.slang", "-g1 -O0")
        hit = self.run_compiled()[line_of("features.slang", "in a generic")]
        frame = hit["samples"][0]["stack"][0]
        self.assertEqual(
            (values_of(frame)["total"], values_of(frame, "last_known")["total"]), (None, 13)
        )

    def test_each_entry_point_of_a_module_has_its_own_sites(self) -> None:
        self.compile("features.slang", "-g2")
        line = line_of("features.slang", "in the other entry point")
        hits = self.run_compiled(entry="other")
        self.assertEqual([calls_of(hit) for hit in hits.values()], [[("other", line)]])

    def test_reports_leave_out_the_build_folder(self) -> None:
        line = line_of("features.slang", "plain")
        self.compile("features.slang", "-g2")
        self.assertEqual(self.run_compiled()[line]["file"], str(HERE / "features.slang"))
        self.assertIn(f"\n{HERE}/features.slang:{line}: DebugBreak", self.said)
        self.assertIn(f"#0 main at features.slang:{line}\n", self.said)
        for name in "features.slang", "shapes.slang":
            shutil.copy(HERE / name, self.folder)
        self.compile(str(self.folder / "features.slang"), "-g2")
        self.run_compiled()
        self.assertIn(f"\nfeatures.slang:{line}: DebugBreak", self.said)
        self.assertNotIn(f"{self.folder}/features", self.said)

    def test_a_line_directive_may_name_another_file(self) -> None:
        self.compile("calls.slang", "-g2 -O0")
        hit = self.run_compiled()[101]
        self.assertEqual((Path(hit["file"]).name, hit["source"]), ("generated.slang", None))

    def test_the_caller_has_its_scope_back_after_an_inlined_call(self) -> None:
        line = line_of("calls.slang", "after an inlined call")
        for level in "-O0", "-O3":
            self.compile("calls.slang", f"-g2 {level}")
            hit = self.run_compiled()[line]
            self.assertEqual(calls_of(hit), [("main", line)])
            self.assertEqual(values_of(stack_of(hit)[0])["six"], 6)


if __name__ == "__main__":
    unittest.main()
