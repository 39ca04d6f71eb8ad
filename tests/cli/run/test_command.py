"""Options, the summary and exit statuses of `shaderbreak run`."""

import re
import shlex
import unittest

from harness import BUILD, CLI, LAYERS, Case, events, subject, wait_until


class Statuses(Case):
    def test_a_hit_fails_the_run_and_is_summed_up(self) -> None:
        said = self.run_cli(1, "--", *subject(rounds=2, bad=3))
        self.assertIn("shaderbreak: 6 hits at 1 site; 1 shader watched, 0 unwatched\n", said)
        self.assertIn("assert.comp:12: DebugBreak in scramble(), 6 times\n", said)
        self.assertNotIn("unfinished", said)
        self.assertEqual(self.out, "")
        self.assertEqual(list(self.folder.glob("shaderbreak-*")), [])

    def test_a_quiet_run_passes(self) -> None:
        self.assertIn("no hits; 1 shader watched", self.run_cli(0, *subject(bad=0)))

    def test_fail_on_is_a_threshold(self) -> None:
        self.env["XDG_DATA_DIRS"] = f"{LAYERS}/below/share"
        faulty = subject(self.faulty_shader(), rounds=0)
        self.run_cli(0, "--fail-on", "error", *subject())
        self.assertIn("[version-invalid]", self.run_cli(1, "--fail-on=error", *faulty))
        self.run_cli(1, *faulty)
        self.run_cli(0, "--fail-on=never", *subject(self.faulty_shader()))
        said = self.run_cli(1, "--fail-on=error", *subject(rounds=0, ending="lose"))
        self.assertRegex(said, r"lost +1 device\n")

    def test_the_commands_status_comes_first(self) -> None:
        self.assertIn("1 hit", self.run_cli(7, "sh", "-c", f"{shlex.join(subject())}; exit 7"))
        said = self.run_cli(137, *subject(ending="kill"))
        self.assertRegex(said, r"(?s)1 hit at.*1 device never destroyed.*signal 9")

    def test_a_run_without_the_layer_never_passes(self) -> None:
        self.assertIn("never loaded", self.run_cli(2, "--fail-on=never", "true"))
        self.assertIn("never loaded", self.run_cli(2, "env", "-uVK_INSTANCE_LAYERS", *subject()))
        self.env["VK_SHADERBREAK_DISABLE"] = "1"
        self.assertIn("VK_SHADERBREAK_DISABLE is set", self.run_cli(2, *subject()))

    def test_a_command_that_cannot_start(self) -> None:
        self.assertIn("cannot run ./absent\\x1b", self.run_cli(127, "./absent\x1b"))
        self.run_cli(126, self.folder)

    def test_bad_usage_starts_nothing(self) -> None:
        wrong = ["--set=samples", "--set==1", "--set=run_id=1", "--fail-on=often", "--log=", "-x"]
        for option in wrong:
            self.assertIn("Try 'shaderbreak run --help'", self.run_cli(2, option, "touch", "ran"))
        for log in ["/dev/null", ".", "%p/log", CLI / "log"]:
            self.assertIn("as the log", self.run_cli(2, "--log", log, "touch", "ran"))
        self.assertIn("is missing", self.run_cli(2, "--"))
        self.assertFalse((self.folder / "ran").exists())


class Summary(Case):
    def test_unwatched_shaders_and_bad_settings_are_listed(self) -> None:
        self.env["VK_SHADERBREAK_BREAKS"] = "always"
        options = ["--set=stderr=never", "--set=Breaks=never", "--set=sampels=1"]
        said = self.run_cli(0, *options, *subject())
        self.assertIn("0 shaders watched, 1 unwatched", said)
        self.assertRegex(said, r"unwatched +assert.comp, shader \w{16} \(compute, main\): the set")
        self.assertIn('there is no setting "SAMPELS"', said)

    def test_each_breakpoint_that_is_not_set_is_named(self) -> None:
        said = self.run_cli(0, "--set=stderr=never", "--set=break_at=a:1,b:2", *subject(bad=0))
        self.assertEqual(re.findall('warning +the breakpoint "(.*)" has', said), ["a:1", "b:2"])

    def test_a_pause_is_one_hit_and_its_forced_end_is_listed(self) -> None:
        options = ["--set=stderr=never", "--set=on_hit=pause", "--set=pause_timeout=0.01"]
        said = self.run_cli(1, *options, *subject())
        self.assertIn("1 hit at 1 site", said)
        self.assertRegex(said, r"warning +.*record stands")
        self.assertNotRegex(said, r"\n  live ")

    def test_a_live_run_says_that_its_silence_proves_little(self) -> None:
        said = self.run_cli(0, "--set=debugging=live", "--log", self.log, *subject())
        self.assertRegex(said, r"(?s)no hits.*live +asserts were checked only while")
        self.finish(self.start([CLI, "report", self.log]), 0)
        self.assertIn("assert.comp:12: quiet on 0 devices, inconclusive on 1", self.out)

    def test_a_shaders_text_cannot_steer_the_terminal(self) -> None:
        path = self.folder / "odd.spv"
        code = (BUILD / "shaders/assert.spv").read_bytes()
        path.write_bytes(code.replace(b"scramble", b"\x1b[2J\n\xff%n"))
        said = self.run_cli(1, "--set=stderr=never", *subject(path))
        self.assertIn("in \\x1b[2J\\x0a\ufffd%n()", said)

    def test_a_long_list_is_cut_and_still_counted(self) -> None:
        script = """for n in $(seq 300) $(seq 300); do
            printf '{"format":1,"event":"hit","run_id":"%s","file":"a","line":%s,"count":2}\\n' \
                $VK_SHADERBREAK_RUN_ID $n; done >>$VK_SHADERBREAK_LOG; "$@" """
        said = self.run_cli(1, "sh", "-c", script, "sh", *subject(rounds=0))
        self.assertIn("1200 hits at 300 sites", said)
        self.assertEqual(said.count(", 4 times\n"), 20)
        self.assertIn("and 280 more", said)


class Logs(Case):
    def test_earlier_lines_do_not_count(self) -> None:
        self.run_cli(1, "--log", self.log, *subject())
        with self.log.open("a") as log:
            log.write("not an event\n")
        self.assertIn("no hits", self.run_cli(0, "--log", self.log, *subject(bad=0)))
        self.assertIn("never loaded", self.run_cli(2, "--log", self.log, "true"))
        self.assertEqual(self.log.read_text().count('"event":"end"'), 2)

    def test_a_run_at_the_same_time_does_not_count(self) -> None:
        self.log.write_text('{"format":1,"eve')
        script = f"touch ready; read go; {shlex.join(subject(bad=0))}"
        quiet = self.start([CLI, "run", "--log", self.log, "sh", "-c", script], stdin=-1)
        wait_until((self.folder / "ready").exists)
        with self.log.open("a") as log:
            log.write('nt":"end"}\n')
        self.run_cli(1, "--log", self.log, *subject())
        self.assertIn("no hits", self.finish(quiet, 0))

    def test_a_line_that_cannot_be_read_is_no_pass(self) -> None:
        script = f"{shlex.join(subject(bad=0))}; echo nonsense >>log.jsonl"
        self.log.write_text("earlier\n" * 10)
        said = self.run_cli(2, "--log", self.log, "sh", "-c", script)
        self.assertIn("log.jsonl:14: not valid JSON", said)

    def test_a_log_for_each_process_follows_children_into_other_folders(self) -> None:
        self.env["VK_SHADERBREAK_LOG"] = "new [1]/%p.jsonl"
        script = f"cd /; {shlex.join(subject())}; {shlex.join(subject(bad=2))}"
        self.assertIn("3 hits at 1 site", self.run_cli(1, "sh", "-c", script))
        logs = list((self.folder / "new [1]").iterdir())
        self.assertEqual(sorted(events(log, "hit")[0]["count"] for log in logs), [1, 2])
        self.assertIn("no hits", self.run_cli(0, *subject(bad=0)))


class Conventions(Case):
    def ask(self, *arguments: str) -> str:
        self.assertEqual(self.finish(self.start([CLI, *arguments]), 0), "")
        return self.out

    def test_help_and_version_go_to_stdout_and_succeed(self) -> None:
        self.assertRegex(self.ask("--version"), r"\Ashaderbreak \d+\.\d+\.\d+\n")
        commands = re.findall(r"(?m)^  ([a-z]+)  ", self.ask("--help"))
        self.assertIn("run", commands)
        for command in commands:
            self.assertTrue(self.ask(command, "--help").startswith(f"Usage: shaderbreak {command}"))
            self.assertEqual(self.ask(command, "--version"), self.ask("--version"))

    def test_help_that_cannot_be_written_fails(self) -> None:
        for arguments in (["--help"], ["--version"], ["run", "--help"]):
            with open("/dev/full", "w") as full:
                said = self.finish(self.start([CLI, *arguments], stdout=full), 2)
            self.assertIn("cannot write", said)

    def test_options_after_the_command_are_its_own(self) -> None:
        self.run_cli(2, "printf", "%s,", "--help", "--version", "a b", "")
        self.assertEqual(self.out, "--help,--version,a b,,")


unittest.main()
