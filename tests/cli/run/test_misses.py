"""What `shaderbreak run` says of breakpoints, globs and shaders that are not watched."""

import re
import shlex
import unittest

from harness import CLI, Case, events, subject

STRICT = "--fail-on=unwatched"
QUIET = subject(bad=0)
NEVER = "assert.comp:19 if id == 999"


def both(*commands: list[str]) -> list[str]:
    return ["sh", "-c", "; ".join(map(shlex.join, commands))]


class MissCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.env["VK_SHADERBREAK_STDERR"] = "never"

    def is_loud(self, *arguments: object) -> str:
        """It passes by default, and fails when asked to."""
        said = self.run_cli(0, *arguments)
        self.assertEqual(self.run_cli(1, STRICT, *arguments), said)
        return said


class Breakpoints(MissCase):
    def test_one_that_is_set_is_no_miss(self) -> None:
        said = self.run_cli(0, STRICT, "--break", NEVER, *QUIET)
        self.assertRegex(said, r"\Ashaderbreak: no hits; 1 shader watched, 0 unwatched\n.*\n\Z")

    def test_each_way_to_miss_says_why(self) -> None:
        for text, why in [
            ("asert.comp:19", "no shader: none has lines of a file asert.comp\n"),
            ("assert.comp:999", "no shader: no pipeline had code for line 999 of assert.comp\n"),
            ("assert.comp", "is not set: it is not of the form file:line"),
            ("assert.comp:19 if q > 1", "there is no q here"),
        ]:
            said = self.is_loud("--break", text, "--break", NEVER, *QUIET)
            self.assertIn("0 unwatched; 1 breakpoint NOT SET\n", said)
            self.assertIn(why, said)
            self.assertEqual(said.count("\n  warning "), 1, said)

    def test_one_in_a_shader_that_is_left_out(self) -> None:
        said = self.is_loud("--break", NEVER, "--set=shaders=!assert.comp", *QUIET)
        self.assertIn("the setting shaders leaves out those with assert.comp\n", said)

    def test_the_shaders_that_were_seen_are_listed_the_likest_first(self) -> None:
        programs = both(subject("assert-stripped", bad=0), subject("plain"), QUIET)
        said = self.is_loud("--break=src/asert.comp:19", *programs)
        seen = re.findall(r"\n  seen +(.*)shader \w{16} \(compute, main\)(.*)", said)
        self.assertEqual(seen[0], ("assert.comp, ./common.glsl, ", ""))
        self.assertEqual(seen[1:], [("plain.comp, ", ""), ("", ": no source lines")])
        self.assertIn("--set symbols=DIR", said)

    def test_a_program_that_is_killed_still_has_its_misses(self) -> None:
        self.env["VK_SHADERBREAK_BREAK_AT"] = f"asert.comp:19, {NEVER}"
        said = self.run_cli(137, "--set=shaders=*,absent", *subject(bad=0, ending="kill"))
        self.assertIn("; 1 breakpoint NOT SET; 1 glob MATCHED NOTHING\n", said)

    def test_a_match_in_any_process_counts(self) -> None:
        options = [STRICT, "--break", NEVER, "--set=shaders=assert.comp"]
        self.assertNotIn("warning", self.run_cli(0, *options, *both(subject("plain"), QUIET)))

    def test_break_adds_to_set_and_replaces_the_environment(self) -> None:
        self.env["VK_SHADERBREAK_BREAK_AT"] = "absent.comp:1"
        texts = [f"assert.comp:19 if id == {n}" for n in range(3)]
        options = ["--break", texts[1], f"--set=break_at={texts[0]}", "--break", texts[2]]
        self.assertIn("3 hits", self.run_cli(1, *options, "--log", self.log, *QUIET))
        self.assertEqual(events(self.log, "device")[0]["break_at"], texts)
        self.assertNotIn("absent", self.run_cli(0, STRICT, "--break", NEVER, *QUIET))
        self.assertIn("--break takes", self.run_cli(2, "--break= ", *QUIET))

    def test_a_comma_in_brackets_is_the_conditions(self) -> None:
        text = "assert.comp:19 if own(a, b) > 0"
        for option in (f"--break={text}", f"--set=break_at={NEVER},{text}"):
            said = self.is_loud(option, *QUIET)
            self.assertIn("1 breakpoint NOT SET", said)
            self.assertIn(f'"{text}" of break_at is not set: there is no function own', said)


class Shaders(MissCase):
    def test_a_glob_that_matches_nothing(self) -> None:
        said = self.is_loud("--set=shaders=*.comp, *.frga", *QUIET)
        self.assertEqual(re.findall(r'warning +the glob "(.*)" of', said), ["*.frga"])
        self.assertRegex(said, r"seen +assert.comp, ")

    def test_an_exclusion_that_matches_nothing_is_named_and_does_not_fail(self) -> None:
        self.assertIn(
            'the glob "!absent"', self.run_cli(0, STRICT, "--set=shaders=!absent", *QUIET)
        )

    def test_only_a_shader_that_could_not_be_watched_fails(self) -> None:
        said = self.run_cli(0, STRICT, "--set=breaks=never", *subject())
        self.assertIn("nothing was checked; 0 shaders watched, 1 unwatched", said)
        script = """printf '{"format":1,"event":"shader","run_id":"%s","reason":"no memory"}\\n' \
            $VK_SHADERBREAK_RUN_ID >>$VK_SHADERBREAK_LOG; "$@" """
        self.assertIn("1 unwatched", self.is_loud("sh", "-c", script, "sh", *QUIET))

    def test_fail_on_unwatched_fails_on_a_hit_too(self) -> None:
        self.run_cli(1, STRICT, *subject())

    def test_nothing_to_watch_is_no_all_clear(self) -> None:
        said = self.run_cli(0, STRICT, "--log", self.log, *subject("plain"))
        self.assertIn("nothing was checked: no shader had anything to watch\n", said)
        self.assertRegex(
            said, r"seen +plain.comp, shader .*\n  try +--catch all, --break FILE:LINE"
        )
        self.assertNotIn("no hits", said)
        self.finish(self.start([CLI, "report", self.log]), 0)
        self.assertIn("no shader had a break or a breakpoint to watch", self.out)

    def test_a_hit_without_lines_keeps_its_function_and_points_to_symbols(self) -> None:
        said = self.run_cli(1, *subject("symbols-work-names"))
        self.assertRegex(said, r"word \d+: DebugBreak in secret_helper\(\), 1 time\n")
        self.assertIn("--set symbols=DIR", said)
        self.assertNotIn("symbols", self.run_cli(1, *subject()))

    def test_a_malformed_format_is_listed(self) -> None:
        said = self.run_cli(0, *subject("symbols-misprint", rounds=3))
        self.assertEqual(len(re.findall(r"warning +misprint.comp:6: .*directive %c", said)), 1)


unittest.main()
