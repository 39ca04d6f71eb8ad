"""Shaders from the real Slang and naga, run under `shaderbreak run` as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
CLI = BUILD / "bin/shaderbreak"
PYTHON = Path(os.environ["COMPILERS"]) / "bin/python"


def line_of(file: str, marker: str) -> int:
    lines = (HERE / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


def values_of(frame: dict, key: str = "value") -> dict:
    return {local["name"]: local.get(key) for local in frame["locals"]}


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command: object) -> str:
        # The driver needs the SDK's C++ runtime, and the layer is tried on the SDK's loader.
        libraries = f"{BUILD}/tests/layers/runtime:{BUILD}/tools/loader"
        environment = os.environ | {
            "VK_DRIVER_FILES": os.environ["MAIN_DRIVER"],
            "LD_LIBRARY_PATH": libraries,
            "HOME": str(self.folder),
        }
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def watch(self, options: list[str], *command: object) -> dict[int, dict]:
        """The hits by line. What the program printed is in `self.out`."""
        log = self.folder / "log.jsonl"
        log.unlink(missing_ok=True)
        self.out = self.call(
            CLI, "run", "--fail-on=error", f"--set=log={log}", *options, "--", *command
        )
        events = [json.loads(line) for line in log.read_text().splitlines()]
        self.hits = [event for event in events if event["event"] == "hit"]
        return {hit["line"]: hit for hit in self.hits}


class Slang(Case):
    FIRING = ["in a method", "in a generic", "after the calls", "constant", "plain"]

    def compile(self, file: str, flags: str) -> None:
        options = ["-I", HERE.parents[1] / "shaders", "-target", "spirv", *flags.split()]
        self.call("slangc", HERE / file, *options, "-fvk-use-entrypoint-name", "-o", "a.spv")

    def run_compiled(self, *options: str) -> dict[int, dict]:
        return self.watch(list(options), BUILD / "bin/oracle-runner", "a.spv")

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


class Applications(Case):
    def test_wgpu_stops_in_wgsl(self) -> None:
        line = line_of("blur.wgsl", "in scaled")
        command = [PYTHON, "-B", HERE / "run_wgpu.py", HERE / "blur.wgsl"]
        hits = self.watch([f"--break=blur.wgsl:{line} if global_invocation_id.x == 2"], *command)
        self.assertEqual((self.out, hits[line]["count"]), ("[46, 50, 54, 58]\n", 1))
        inner, outer = hits[line]["samples"][0]["stack"]
        self.assertEqual((inner["function"], outer["function"]), ("scaled", "main"))
        self.assertEqual(values_of(inner), {"value": 12, "factor": 3, "total": 15, "i": 3})
        self.assertEqual(values_of(outer), {"sum": 12})

    def test_slangpy_stops_in_a_kernel(self) -> None:
        line = line_of("blend.slang", "in blend")
        command = [PYTHON, "-B", HERE / "run_slangpy.py", HERE]
        hits = self.watch([f"--break=blend.slang:{line} if a == 1"], *command)
        self.assertEqual((self.out, hits[line]["count"]), ("[1.0, 3.0, 3.0, 4.0]\n", 1))
        values = values_of(hits[line]["samples"][0]["stack"][0])
        self.assertEqual((values["a"], values["difference"]), (1, 8))


if __name__ == "__main__":
    unittest.main()
