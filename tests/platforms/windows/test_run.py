"""`run`, and the commands that read what it logs, under Wine."""

import random
import shutil
import subprocess
import unittest

from harness import BUILD, CLI, DEMO, NATIVE, SUBJECT, Case, events, windows_path, words_of


class Run(Case):
    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_hit_is_reported_and_its_log_reads_as_on_linux(self) -> None:
        log = self.folder / "logs/€.jsonl"
        said = self.say(1, CLI, "run", "--trace", "hits", "--log", windows_path(log), "--", DEMO)
        for part in ("particles.comp:", "777", "1 hit at 1 site"):
            self.assertIn(part, said)
        self.assertEqual(len(events(log, "hit")), 1)
        self.say(
            0, CLI, "run", "--set", "breaks=never", "--log", r"logs\%p.jsonl", SUBJECT, "break"
        )
        self.assertEqual(len(list(log.parent.iterdir())), 2)

        log.write_bytes(log.read_bytes().replace(b"\n", b"\r\n"))
        logs = sorted(str(path.relative_to(self.folder)) for path in log.parent.iterdir())
        for command in (["report"], ["report", "--format", "junit"], ["shaders"]):
            native = subprocess.run(
                [NATIVE / "bin/shaderbreak", *command, *logs],
                cwd=self.folder,
                capture_output=True,
                check=False,
            )
            self.assertIn(b"particles.comp", native.stdout)
            said = self.say(native.returncode, CLI, *command, "logs/*.jsonl")
            self.assertEqual(said, native.stdout.decode() + native.stderr.decode())
        self.assertIn("cannot read logs\\*.json:", self.say(2, CLI, "shaders", r"logs\*.json"))

    def test_a_trace_is_printed(self) -> None:
        self.say(1, CLI, "run", "--trace", "global_id.x == 777", "--log", "t.jsonl", DEMO)
        self.assertIn("mass", self.say(0, CLI, "trace", r".\t.jsonl"))

    def test_a_hit_outlasts_its_process(self) -> None:
        self.say(9, CLI, "run", "--log", "a.jsonl", SUBJECT, "abandon")
        self.assertEqual(
            [hit["best_effort"] for hit in events(self.folder / "a.jsonl", "hit")], [True]
        )

    def test_a_log_that_cannot_be_written_is_told_of(self) -> None:
        (self.folder / "elsewhere.bat").write_text(
            f'@set VK_SHADERBREAK_LOG=Q:\\log\n@"{SUBJECT}" break\n', newline="\r\n"
        )
        self.assertIn("events may be missing: the layer", self.say(2, CLI, "run", "elsewhere"))

    def test_arguments_arrive_as_they_were(self) -> None:
        chance = random.Random(1)
        words = ["", "*.spv", "%PATH%", "C:\\a b\\"]
        words += ["".join(chance.choices('\\\\"" \ta€😀^&*', k=size % 7)) for size in range(600)]
        said = self.say(2, CLI, "run", "--", SUBJECT, "echo", *words)
        self.assertEqual(words_of(said.splitlines()[0]), words)

    def test_a_batch_file_gets_text_and_no_commands(self) -> None:
        (self.folder / "a game.cmd").write_text(f'@"{SUBJECT}" echo %*\n', newline="\r\n")
        words = ["a b", "x&echo hacked>hacked", "", "-f"]
        said = self.say(2, CLI, "run", "a game", *words)
        self.assertEqual(words_of(said.splitlines()[0]), words)
        self.assertIn("batch file cannot", self.say(126, CLI, "run", "a game", '"&echo>hacked'))
        self.assertFalse((self.folder / "hacked").exists())

    def test_statuses(self) -> None:
        self.assertIn("exited with status 7", self.say(7, CLI, "run", SUBJECT, "exit=7"))
        said = self.say(255, CLI, "run", SUBJECT, "exit=0xC0000005")
        self.assertIn("was ended by exception 0xC0000005 (access violation)", said)
        self.assertIn("prompt: status 0xC0000005", said)
        self.assertIn("status 0xFFFFFFFF", self.say(255, CLI, "run", SUBJECT, "exit=0xFFFFFFFF"))
        self.assertIn("cannot run absent", self.say(127, CLI, "run", "absent"))
        self.assertIn("cannot run temp", self.say(126, CLI, "run", "temp"))

    def test_it_waits_for_what_a_launcher_leaves(self) -> None:
        self.assertIn("1 hit at 1 site", self.say(1, CLI, "run", SUBJECT, "leave", "break"))

    def test_ctrl_c_ends_the_command_and_gives_a_summary(self) -> None:
        # Wine ends it with status 0, where Windows has an exception's.
        said = self.say(1, CLI, "run", SUBJECT, "break", "interrupt", "wait")
        self.assertIn("1 hit at 1 site", said)
        self.assertNotIn("closed", said)

    def test_ctrl_c_closes_windows_and_a_second_one_kills(self) -> None:
        said = self.say(1, CLI, "run", SUBJECT, "break", "deaf", "window", "interrupt", "wait")
        self.assertIn("closed", said)
        said = self.say(255, CLI, "run", SUBJECT, "deaf", "interrupt", "interrupt", "wait")
        self.assertIn("exception 0xC000013A (Ctrl+C)", said)

    def test_the_console_shows_utf_8_and_the_reports_of_a_program_with_windows(self) -> None:
        [screen] = words_of(self.say(0, SUBJECT, "screen", CLI, "info", "é€.spv"))
        self.assertIn("cannot read é€.spv", screen)
        game = SUBJECT.replace("subject", "gui_subject")
        [screen] = words_of(self.say(0, SUBJECT, "screen", CLI, "run", game, "break"))
        self.assertRegex(screen, "index = 2989.*1 hit at 1 site")

    def test_android_is_reached_through_adb_on_the_path(self) -> None:
        self.add_tool("adb", "/data/home\n")
        options = ["--android", "com.example", "--android-layer", "particles.spv"]
        self.say(2, CLI, "run", *options, "--break", "a.frag:1 if s == 'é'", "--", SUBJECT)
        calls = self.calls_of("adb")
        value = "'a.frag:1 if s == '\\''é'\\'''"
        self.assertIn(["shell", f"setprop debug.vulkan.shaderbreak.break_at {value}"], calls)
        log = "debug.vulkan.shaderbreak.log /data/home/shaderbreak.jsonl"
        self.assertIn(["shell", f"setprop {log}"], calls)
        self.assertEqual(calls[-1], ["shell", "rm -f /data/local/tmp/libVkLayer_shaderbreak.so"])

    def test_show_takes_its_tool_from_the_path_only(self) -> None:
        shutil.copy(BUILD / "tools/subject.exe", self.folder / "spirv-dis.exe")
        self.assertIn("spirv-dis is not on the PATH", self.say(2, CLI, "show", "particles.spv"))
        run = {"cwd": self.folder, "text": True}
        options = ["--offsets", "--no-header", "--no-indent", "--no-color", "particles.spv"]
        self.add_tool("spirv-dis", subprocess.check_output(["spirv-dis", *options], **run))
        native = subprocess.check_output(
            [NATIVE / "bin/shaderbreak", "show", "particles.spv"], **run
        )
        self.assertEqual(self.say(0, CLI, "show", "particles.spv"), native)

    def test_an_elevated_prompt_is_refused_with_the_reason(self) -> None:
        for command in (["run", DEMO], ["doctor"]):
            self.assertIn("this prompt is elevated", self.say(2, CLI, *command, elevated=True))


if __name__ == "__main__":
    unittest.main()
