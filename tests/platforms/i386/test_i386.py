"""The 32-bit layer, installed beside the 64-bit one outside the checkout."""

import json
import os
import re
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, DRIVER, NEW_LOADER, OLD_LOADER, OURS, Case, events, subject

NARROW, RUNTIME = Path(os.environ["I386_BUILD"]), Path(os.environ["I386_RUNTIME"])
LIBRARIES = RUNTIME / "usr/lib/i386-linux-gnu"
# These differ from run to run, or with the width of a pointer.
LOOSE = re.compile(r"time|pid|run_id|.*handle")


def narrow(*arguments: object, **options: object) -> list[str]:
    words = subject(*arguments, **options, loader=str(LIBRARIES / "libvulkan.so.1"))
    return [str(NARROW / "bin/run-subject"), *words[1:]]


def firm(value: object) -> object:
    if isinstance(value, dict):
        return {key: firm(each) for key, each in value.items() if not LOOSE.fullmatch(key)}
    return [firm(each) for each in value] if isinstance(value, list) else value


class Installed(Case):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.cli = self.prefix / "bin/shaderbreak"
        driver = {"library_path": str(LIBRARIES / "libvulkan_lvp.so"), "api_version": "1.3.0"}
        manifest = self.folder / "lavapipe-32.json"
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
        self.env["VK_DRIVER_FILES"] = f"{DRIVER}:{manifest}"
        # 64-bit programs pass over these.
        self.env["LD_LIBRARY_PATH"] = f"{RUNTIME}/lib/i386-linux-gnu:{LIBRARIES}"
        self.install(BUILD)

    def install(self, build: Path) -> None:
        command = [os.environ["CMAKE"], "--install", build, "--prefix", self.prefix]
        subprocess.run(command, check=True, capture_output=True)


class Without(Installed):
    def test_run_names_a_32_bit_child(self) -> None:
        said = self.run_held(
            0,
            subject(bad=0, rounds=2, ending="wait", loader=OLD_LOADER),
            narrow(bad=0, rounds=2, ending="wait"),
        )
        self.assertEqual(said.count("without the layer"), 1)
        self.assertIn("it is a 32-bit program, and this installation has no 32-bit layer", said)


class Beside(Installed):
    def setUp(self) -> None:
        super().setUp()
        self.install(NARROW)

    def three_programs(self) -> list[str]:
        programs = [narrow(), subject(loader=OLD_LOADER), subject(loader=NEW_LOADER)]
        return ["sh", "-c", " && ".join(map(shlex.join, programs))]

    def test_one_run_watches_both_widths_and_no_loader_complains(self) -> None:
        self.env["VK_LOADER_DEBUG"] = "error,warn"
        said = self.run_cli(1, "--log", self.log, "--", *self.three_programs())
        self.assertEqual(len({hit["pid"] for hit in events(self.log, "hit")}), 3)
        self.assertNotRegex(said, r"(ERROR|WARNING)(?!.*adding layers).*shaderbreak")

    def test_so_does_the_variable_once_they_are_registered(self) -> None:
        self.finish(self.start([self.cli, "install"]), 0)
        self.env["VK_SHADERBREAK_LOG"] = str(self.log)
        self.finish(self.start(self.three_programs()), 0)
        self.assertFalse(self.log.exists())
        self.env["VK_SHADERBREAK_ENABLE"] = "1"
        self.finish(self.start(self.three_programs()), 0)
        self.assertEqual(len({hit["pid"] for hit in events(self.log, "hit")}), 3)
        self.finish(self.start([self.cli, "uninstall"]), 0)
        self.assertFalse(list((self.folder / ".local").rglob("*.json")))

    def test_neither_manifest_hides_the_other_from_a_name(self) -> None:
        """These manifests state no width, as no manifest does for a loader before 1.3.219."""
        self.env["VK_LAYER_PATH"] = str(self.prefix / "share/shaderbreak/vulkan/explicit_layer.d")
        for name, program in ((OURS, subject(loader=OLD_LOADER)), (f"{OURS}_32", narrow())):
            self.env["VK_INSTANCE_LAYERS"] = name
            self.assertIn("DebugBreak in", self.finish(self.start(program), 0))

    def test_both_widths_log_the_same(self) -> None:
        options = [
            "--catch=all",
            "--trace=pixel(8, 8)",
            "--set=coverage=true",
            "--set=samples=1",
            "--break=glow.frag:10 if pixel(3, 4)",
            "--fail-on=never",
        ]
        self.env["LP_NUM_THREADS"] = "0"
        logs = []
        for build in (BUILD, NARROW):
            self.log.unlink(missing_ok=True)
            self.run_cli(0, *options, "--log", self.log, build / "bin/shaderbreak-lamp", "glow")
            logs.append([firm(event) for event in events(self.log) if event["event"] != "device"])
        self.assertLessEqual({"catch", "trace", "coverage", "hit"}, {e["event"] for e in logs[0]})
        self.assertEqual(*logs)

    def test_hits_outlast_a_32_bit_process(self) -> None:
        command = narrow("crash-spin", ending="abandon")
        said = self.run_cli(128 + signal.SIGKILL, "--catch=all", "--", *command)
        self.assertIn("index = 2989", said)

    def test_the_library_asks_for_no_more_than_glibc_2_28(self) -> None:
        (library,) = self.prefix.glob("lib*/libVkLayer_shaderbreak_32.so")
        listing = subprocess.check_output(["readelf", "-dV", library], text=True)
        self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", listing))), 28)
        needed = re.findall(r"NEEDED.*\[(lib\w+|ld)", listing)
        self.assertLessEqual(set(needed), {"libc", "libdl", "libm", "libpthread", "ld"})


if __name__ == "__main__":
    unittest.main()
