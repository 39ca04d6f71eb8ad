"""`run --android`, against a stand-in for adb and a phone."""

import shlex
import signal
import unittest
from pathlib import Path

from harness import CLI, LAYERS, Case, events, subject, wait_until

PACKAGE = "com.example.game"
TOOLS = ["adb", "run-as", "rm", "settings", "getprop", "setprop", "monkey", "am", "pidof"]


class Android(Case):
    def setUp(self) -> None:
        super().setUp()
        self.phone = self.folder / "phone"
        for name in ("bin", "home", "tmp", "global", "properties", "../host"):
            (self.phone / name).mkdir(parents=True)
        for tool in TOOLS:
            folder = self.folder / "host" if tool == "adb" else self.phone / "bin"
            (folder / tool).symlink_to(Path(__file__).with_name("fake_adb.py").resolve())
        (self.phone / "global/gpu_debug_app").write_text("another's app")
        (self.phone / "properties/debug.vulkan.shaderbreak.samples").write_text("9")
        (self.phone / "properties/ro.product.cpu.abi").write_text("arm64-v8a")
        (self.folder / "layer.so").write_text("for the phone")
        self.env |= {
            "PATH": f"{self.folder}/host:/usr/bin:{self.env['PATH']}",
            "PHONE": str(self.phone),
            "PHONE_LAYERS": f"{LAYERS}/new/share",
        }
        self.options = ["--android", PACKAGE, "--android-layer", "layer.so", "--log", self.log]
        self.before = self.state()

    def state(self) -> dict[Path, str]:
        folders = [self.phone / name for name in ("home", "tmp", "global", "properties")]
        return {path: path.read_text() for folder in folders for path in folder.iterdir()}

    def install(self, command: list[str], then: str = "") -> None:
        (self.phone / "program").write_text(f"{shlex.join(command)}\n{then}\n")

    def test_a_hit_comes_back_and_the_phone_is_as_it_was(self) -> None:
        self.install(subject(bad=5))
        hostile = "x'; touch hacked; '$(touch hacked)"
        said = self.run_cli(
            1, *self.options, "--set", "samples=2", "--set", f"shaders=*,!{hostile}"
        )
        self.assertIn("5 hits at 1 site", said)
        self.assertEqual(len(events(self.log, "hit")[0]["samples"]), 2)
        self.assertIn(f"!{hostile}", events(self.log, "device")[0]["shaders"])
        self.assertEqual(list(self.folder.rglob("hacked")), [])
        self.assertEqual(self.state(), self.before)

    def test_a_command_may_drive_the_application_and_a_clean_run_passes(self) -> None:
        self.install(subject(bad=0), f"touch {self.folder}/done")
        drive = "adb shell monkey; until test -e done; do sleep 0.1; done"
        self.assertIn("no hits", self.run_cli(0, *self.options, "--", "sh", "-c", drive))
        self.assertEqual(self.state(), self.before)

    def test_ctrl_c_ends_the_run_and_still_collects_and_restores(self) -> None:
        self.install(subject(), f"touch {self.folder}/done; sleep 600")
        process = self.start([CLI, "run", *self.options])
        wait_until((self.folder / "done").exists)
        process.send_signal(signal.SIGINT)
        self.assertIn("1 hit at 1 site", self.finish(process, 1))
        self.assertEqual(self.state(), self.before)

    def test_a_phone_that_is_pulled_out_leaves_the_commands_that_restore_it(self) -> None:
        said = self.run_cli(2, *self.options, "--", "touch", self.phone / "unplugged")
        self.assertIn("the log stays on the device", said)
        self.assertNotEqual(self.state(), self.before)
        (self.phone / "unplugged").unlink()
        commands = [line.split("; run: ")[1] for line in said.splitlines() if "; run: " in line]
        self.finish(self.start(["sh", "-ec", "\n".join(commands)]), 0)
        (self.phone / "home/shaderbreak.jsonl").unlink()
        self.assertEqual(self.state(), self.before)

    def test_what_cannot_work_is_refused_before_anything_changes(self) -> None:
        cases = {
            "not debuggable": ["--android", "com.other", "--android-layer", "layer.so"],
            "android/arm64-v8a/libVkLayer": ["--android", PACKAGE],
            "break_at has 104 bytes": [*self.options, "--break", f"{'a' * 102}:1"],
            "no package's name": ["--android", "-a;b"],
            "%p": [*self.options, "--log", "%p.jsonl"],
            "only for --android": ["--android-layer", "layer.so", "--", "true"],
        }
        for complaint, options in cases.items():
            self.assertIn(complaint, self.run_cli(2, *options))
        self.assertEqual(self.state(), self.before)
        self.env["PATH"] = str(self.phone / "tmp")
        self.assertIn("adb is not on the PATH", self.run_cli(2, *self.options))


unittest.main()
