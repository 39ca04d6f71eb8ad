"""Hits of a process that dies before the layer has read them."""

import random
import shlex
import signal
import unittest

from harness import Case, events, subject

FUZZ_ROUNDS = 150


class Crashes(Case):
    def assert_reported(self, said: str) -> None:
        self.assertIn("crash.comp:13: DebugBreak in main(), hit 1 time", said)
        self.assertIn("index = 2989", said)
        self.assertIn("the process ended before it could report this", said)
        (hit,) = events(self.log, "hit")
        self.assertEqual((hit["line"], hit["count"], hit["best_effort"]), (13, 1, True))
        self.assertEqual(list(self.folder.iterdir()), [self.log])

    def crash(self, number: int, shader: str, bad: int, way: str) -> str:
        command = subject(shader, bad=bad, ending=way)
        return self.run_cli(128 + number, "--log", self.log, "--", *command)

    def test_the_invocation_that_asserted_faults(self) -> None:
        self.assert_reported(self.crash(signal.SIGSEGV, "crash", 1, "addresses"))

    def test_the_process_is_killed_while_the_shader_runs(self) -> None:
        self.assert_reported(self.crash(signal.SIGKILL, "crash-spin", 1, "abandon"))

    def test_catch_skips_the_store_that_would_have_crashed(self) -> None:
        said = self.run_cli(
            1, "--catch", "address", "--", *subject("crash", bad=0, ending="addresses")
        )
        self.assertRegex(said, r"crash.comp:18: .* 4 bytes at 0x10")

    def test_a_crash_with_no_hit_shows_none(self) -> None:
        self.assertNotIn("DebugBreak", self.crash(signal.SIGSEGV, "crash", 0, "addresses"))

    def test_what_was_reported_in_time_is_not_reported_again(self) -> None:
        self.crash(signal.SIGKILL, "assert", 3, "kill")
        self.assertEqual([hit["count"] for hit in events(self.log, "hit")], [3])

    def test_damaged_files_are_no_danger(self) -> None:
        kept = self.folder / "kept"
        crash = shlex.join(subject("crash-spin", ending="abandon"))
        self.run_cli(1, "sh", "-c", f'{crash}; cp -r "$VK_SHADERBREAK_CRASH_FOLDER" kept')
        (note,) = kept.glob("*.note")
        whole, chance, refused = note.read_bytes(), random.Random(1), 0
        for _ in range(FUZZ_ROUNDS):
            damaged = bytearray(whole[: chance.choice([len(whole)] * 5 + [chance.randrange(99)])])
            for _ in range(chance.randrange(1, 4) if damaged else 0):
                damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 2, 64, 255])
            note.write_bytes(damaged)
            copy = 'ln -s "$PWD"/kept/* "$VK_SHADERBREAK_CRASH_FOLDER" && cp --remove-destination'
            copy += ' kept/*.note "$VK_SHADERBREAK_CRASH_FOLDER"'
            process = self.start([self.cli, "run", "sh", "-c", copy], errors="replace")
            said = process.communicate()[1]
            self.assertIn(process.returncode, range(4), said)
            self.assertNotIn("Sanitizer", said)
            refused += "cannot look for the last hits" in said
        self.assertIn(refused, range(1, FUZZ_ROUNDS))


if __name__ == "__main__":
    unittest.main()
