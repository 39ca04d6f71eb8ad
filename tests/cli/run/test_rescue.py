"""The log when standard streams are closed, its folder is deleted, or it cannot be written."""

import os
import resource
import shlex
import shutil
import subprocess
import unittest
from collections import Counter

from harness import CLI, LAYERS, OURS, Case, events, subject, wait_until

WHOLE_RUN = ["device", "shader", "hit", "end"]


class LayerCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.log = self.folder / "deep/down/log.jsonl"
        self.log.parent.mkdir(parents=True)
        self.log.touch()
        self.env |= {
            "XDG_DATA_DIRS": f"{LAYERS}/new/share",
            "VK_INSTANCE_LAYERS": OURS,
            "VK_SHADERBREAK_LOG": "deep/down/log.jsonl",
        }

    def kinds(self) -> list[str]:
        return [event["event"] for event in events(self.log)]

    def writers(self, count: int, rounds: int, **options: object) -> list[subprocess.Popen]:
        """Each has logged its first hit, and waits for its input."""
        command = subject(rounds=rounds, ending="wait")
        started = [self.start(command, stdin=subprocess.PIPE, **options) for _ in range(count)]
        wait_until(lambda: self.log.read_bytes().count(b'"event":"hit"') == count)
        return started


def closing(*descriptors: int) -> dict:
    return {"preexec_fn": lambda: [os.close(each) for each in descriptors]}


class ClosedStreams(LayerCase):
    def test_reports_stay_out_of_the_log(self) -> None:
        for closed in ((2,), (1, 2), (0, 1, 2)):
            self.log.write_text("")
            self.finish(self.start(subject(), **closing(*closed)), 0)
            self.assertEqual(self.kinds(), WHOLE_RUN)

    def test_nothing_of_the_layers_takes_their_place(self) -> None:
        self.env |= {"VK_SHADERBREAK_DEBUGGING": "live", "VK_SHADERBREAK_BREAKS": "always"}
        self.env["VK_SHADERBREAK_BREAK_AT"] = "assert.comp:12"
        (writer,) = self.writers(1, 2, **closing(1, 2))
        for descriptor in (1, 2):
            self.assertNotRegex(
                os.path.realpath(f"/proc/{writer.pid}/fd/{descriptor}"), "log.jsonl|socket:"
            )
        self.finish(writer, 0)

    def test_reports_go_to_a_new_stderr_but_not_to_a_private_file_in_its_place(self) -> None:
        # Lavapipe keeps its device memory in a file, which gets the lowest number.
        for ending in ("redirect", "private"):
            self.finish(self.start(subject(ending=ending), **closing(0, 1, 2)), 0)
        self.assertIn("DebugBreak in", (self.folder / "redirect").read_text())
        self.assertEqual((self.folder / "private").read_text(), "")

    def test_run_keeps_its_summary_out_of_the_log_and_passes_the_streams_on(self) -> None:
        script = f"test ! -e /dev/fd/0 && test ! -e /dev/fd/2 && {shlex.join(subject())}"
        self.finish(self.start([CLI, "run", "--", "sh", "-c", script], **closing(0, 1, 2)), 1)
        self.assertEqual(self.kinds(), WHOLE_RUN)

    def test_a_closed_output_is_still_an_error(self) -> None:
        said = self.finish(self.start([CLI, "--version"], **closing(1)), 2)
        self.assertIn("cannot write the output", said)


class Layer(LayerCase):
    def test_a_deleted_log_comes_back_with_each_line_once(self) -> None:
        self.env["VK_SHADERBREAK_SAMPLES"] = "64"
        earlier = '{"format":1,"event":"notes","text":"%s"}\n' % ("long " * 500000)
        self.log.write_text(earlier)
        writers = self.writers(3, 8)
        shutil.rmtree(self.folder / "deep")
        for writer in writers:
            writer.stdin.write("\n" * 8)
            writer.stdin.flush()
        for writer in writers:
            self.assertEqual(self.finish(writer, 0).count("was deleted, and has been made"), 1)
        expected = {"notes": 1, "device": 3, "shader": 3, "hit": 24, "setting": 3, "end": 3}
        self.assertEqual(Counter(self.kinds()), expected)

    def test_a_log_that_is_renamed_is_written_on_without_a_word(self) -> None:
        (writer,) = self.writers(1, 2)
        self.log = self.log.rename(self.folder / "kept")
        self.assertNotIn("the log", self.finish(writer, 0))
        self.assertEqual(self.kinds(), ["device", "shader", "hit", "hit", "end"])

    def fill_and_free(self, writer: subprocess.Popen, rounds: int, warning: str) -> None:
        """Runs rounds with a full log until the warning, and the rest with room in it."""
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(writer.pid, resource.RLIMIT_FSIZE, (self.log.stat().st_size + 99, most))
        writer.stdin.write("\n" * rounds)
        writer.stdin.flush()
        self.assertTrue(any(warning in line for line in writer.stderr))
        resource.prlimit(writer.pid, resource.RLIMIT_FSIZE, (most, most))
        self.finish(writer, 0)

    def test_events_wait_until_there_is_room_again(self) -> None:
        (writer,) = self.writers(1, 5)
        self.fill_and_free(writer, 3, "cannot write the log")
        self.assertEqual(len(events(self.log, "hit")), 5)
        (warning,) = events(self.log, "setting")
        self.assertIn("File too large", warning["message"])

    def test_the_log_says_when_too_many_had_to_wait(self) -> None:
        (writer,) = self.writers(1, 8000)
        self.fill_and_free(writer, 7998, "events are missing")
        self.assertLess(len(events(self.log, "hit")), 8000)
        self.assertIn("events are missing", events(self.log, "setting")[1]["message"])
        self.assertEqual(self.kinds()[-1], "end")


class Run(Case):
    def run_script(self, status: int, script: str, log: str = "out/log", bad: int = 1) -> str:
        script = script.replace("SUBJECT", shlex.join(subject(bad=bad)))
        said = self.run_cli(status, "--log", log, "--", "sh", "-c", script)
        self.assertNotIn("never loaded", said)
        return said

    def test_a_log_that_is_deleted_after_its_last_line_is_still_summed_up(self) -> None:
        said = self.run_script(1, "SUBJECT; rm -r out")
        self.assertIn("was deleted or moved during the run", said)
        self.assertIn("1 hit at 1 site", said)
        self.assertEqual([each["event"] for each in events(self.folder / "out/log")], WHOLE_RUN)

    def test_a_deleted_log_is_never_an_all_clear(self) -> None:
        self.assertIn("cannot write the log", self.run_script(2, "rm -r out; SUBJECT"))
        self.assertIn("was deleted", self.run_script(2, "SUBJECT; rm -r out", bad=0))
        self.assertIn("was deleted", self.run_script(2, "SUBJECT; rm -r out", log="out/%p"))
        self.assertNotIn("missing", self.run_script(0, "SUBJECT", bad=0))

    def test_a_log_that_cannot_be_written_is_never_an_all_clear(self) -> None:
        self.env["VK_SHADERBREAK_STDERR"] = "never"
        (self.folder / "full").write_bytes(b"\n" * (1 << 24))
        said = self.run_script(2, "ulimit -f 16384; SUBJECT", log="full")
        self.assertRegex(said, "events may be missing: the layer cannot write .*File too large")


unittest.main()
