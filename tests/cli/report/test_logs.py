"""Reading and merging, on logs that are written here."""

import itertools
import json
import os
import pty
import subprocess
import unittest
from unittest import mock

from events import device, end, event, hit, hostile_log, shader
from support import BUILD, HOSTILE, SHADERBREAK, TAMED, ReportTest

RUN = device() + shader(3, 4) + hit(3, count=5) + end()


class Reading(ReportTest):
    def test_harmless_forms_give_the_same_report(self) -> None:
        expected = self.report(self.write("log", RUN))
        self.assertIn("hit 5 times", expected)
        spaced = "".join(json.dumps(json.loads(x), sort_keys=True) + "\n" for x in RUN.split())
        unknown = event("later", count="x", more=[{"a": -1.5e3}, None, "x" * 200_000])
        crlf = RUN.replace("\n", "\r\n")
        for form in ["\ufeff" + crlf, RUN + "\n \t\n", RUN[:-1], spaced, RUN + unknown]:
            self.assertEqual(self.report(self.write("log", form)), expected)
            self.assertEqual(self.complaints, "")

    def test_a_log_of_the_first_release(self) -> None:
        said = self.report(str(BUILD / "source/tests/released/log.jsonl"))
        self.assertIn("2 of 2 sites fired in 2 runs", said)
        self.assertIn("assert.comp:12: DebugBreak in scramble(), hit 2 times", said)
        self.assertIn("assert.comp:19: breakpoint in main(), hit 1 time", said)
        self.assertIn('the breakpoint "absent.comp:1" has matched no shader', said)
        self.assertEqual(self.complaints, "")

    def test_a_line_may_be_torn_anywhere(self) -> None:
        line = hit(4, samples=[{"format": 1, "a": [True, None, -1.5e-30, 'é\x01"']}])
        cuts = [line[:size] for size in range(2, len(line) - 1)]
        for i, cut in enumerate(cuts):
            self.write(f"last/{i}.jsonl", RUN, cut)
        self.assertIn("1 of 2 sites fired", self.report("last"))
        self.assertEqual(self.complaints, "")
        for between in ["", "\n"]:
            self.write("log", device(), *(cut + between + hit(3) for cut in cuts), end())
            self.assertIn(f"hit {len(cuts)} times", self.report("log"))
            self.assertIn("log:2: warning: skipped an event that was cut short", self.complaints)

    def test_other_lines_are_named_and_the_rest_is_reported(self) -> None:
        lines = [
            "text",
            "[1]",
            "{}",
            '{"a":1,}',
            '{"a":01}',
            '{"a":"\\x"}',
            "\0\0",
            end()[:-1] + "x",
        ]
        lines += [hit(3, count="5"), hit(3, count=-1), '{"a":' + "[" * 100_000]
        for line in lines:
            self.write("log", device(), line, "\n", hit(3), end())
            self.assertIn("hit 1 time ", self.report("log", status=2))
            self.assertIn("log:2: ", self.complaints)
        self.assertEqual(self.junit("log", status=2).find(".//error").get("type"), "log")

    def test_a_newer_format_is_refused(self) -> None:
        self.assertNotIn("a.frag", self.report(self.write("log", hit(3, format=2)), status=2))
        self.assertRegex(self.complaints, "log:1: the log has format 2.*newer shaderbreak")

    def test_values_of_the_wrong_type_do_no_harm(self) -> None:
        odd = [
            None,
            1,
            "x",
            [],
            {},
            [None, 1, []],
            {"labels": 1},
            [{"invocation": 1, "stack": [1]}],
        ]
        lines = [device()]
        for i, value in enumerate(odd):
            lines += [hit(i + 1, samples=value, command=value, source=value), shader(sites=value)]
        self.write("log", *lines, end())
        for name in ["text", "html", "junit", "sarif"]:
            self.assertIn("a.frag:8", self.report("--format", name, "log"))

    def test_folders_are_searched_and_no_file_counts_twice(self) -> None:
        self.write("logs/a.jsonl", RUN)
        self.write("logs/deep/b.jsonl", RUN)
        self.write("logs/notes.txt", "no log")
        (self.folder / "logs/loop").symlink_to(".")
        self.assertIn("hit 10 times", self.report("logs", "logs/a.jsonl"))

    def test_trouble(self) -> None:
        self.write("log", RUN)
        self.write("empty/a.txt")
        for arguments, complaint in [
            ([], "name a log"),
            (["missing"], "cannot read missing"),
            (["empty"], "no .jsonl file"),
            (["--format", "pdf", "log"], "no format 'pdf'"),
            (["-o", "log", "log"], "would overwrite"),
            (["-o", "/dev/full", "--format", "junit", "log"], "cannot write"),
            (["--baseline", "missing", "log"], "no report"),
        ]:
            self.report(*arguments, status=2)
            self.assertIn(complaint, self.complaints)
        self.assertEqual((self.folder / "log").read_text(), RUN)

    def test_the_outputs_name_only_brings_a_hint(self) -> None:
        self.write("log", RUN)
        text = self.report("log")
        for name, meant in [("a.HTML", "html"), ("a.xml", "junit"), ("a.sarif", "sarif")]:
            self.report("-o", name, "log")
            self.assertIn(f"add --format {meant}", self.complaints)
            self.assertEqual((self.folder / name).read_text(), text)
        for arguments in [("-o", "a.html.old"), ("--format", "text", "-o", "b.html")]:
            self.report(*arguments, "log")
            self.assertEqual(self.complaints, "")

    def test_no_format_needs_libxml2(self) -> None:
        self.write("lib/libxml2.so.2", "broken")
        self.write("lib/libxml2.so.16", "broken")
        with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder / "lib")):
            self.assertIn("hit 5 times", self.report(self.write("log", RUN)))
            self.assertIn("<failure", self.report("--format", "junit", "log"))

    def test_a_terminal_sees_progress(self) -> None:
        ours, theirs = pty.openpty()
        command = [SHADERBREAK, "report", "-o", "out", self.write("log", RUN)]
        subprocess.run(command, cwd=self.folder, stderr=theirs, check=True)
        os.close(theirs)
        self.assertIn(b"Reading log 1 of 1", os.read(ours, 4096))
        os.close(ours)


class Merging(ReportTest):
    def test_only_a_clean_watched_run_is_quiet(self) -> None:
        self.write("l/1.jsonl", device("fires"), shader(3), hit(3), end())
        self.write("l/2.jsonl", device("calm"), shader(3), end())
        self.write("l/3.jsonl", device("crashes"), shader(3))
        self.write("l/4.jsonl", device("lost"), shader(3), event("device_lost"), end())
        self.write("l/5.jsonl", device("old"), shader(3), shader(3, watched=False), end())
        self.write("l/6.jsonl", device("idle"), end())
        self.write("l/7.jsonl")
        site, *others = self.sarif("l")
        self.assertIn("only on fires", site["message"]["text"])
        self.assertEqual(site["properties"]["quiet"], ["calm, 1.0"])
        self.assertEqual(site["properties"]["inconclusive"], ["crashes, 1.0", "lost, 1.0"])
        self.assertEqual(site["properties"]["unwatched"], ["old, 1.0"])
        rules = [result["ruleId"] for result in others]
        self.assertEqual(rules, ["unfinished", "device-lost", "unwatched", "log"])
        place = others[0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "l/3.jsonl")
        errors = [error.get("type") for error in self.junit("l").iter("error")]
        self.assertEqual(errors, ["unfinished", "device-lost", "log"])
        self.assertIn("DEVICE LOST on lost", self.report("l"))
        self.assertEqual(self.sarif("l/2.jsonl"), [])

    def test_a_break_behind_the_live_switch_is_never_called_quiet(self) -> None:
        point = [{"kind": "breakpoint", "file": "a.frag", "line": 9}]
        live = device("live") + shader(3, live=True) + shader(sites=point, live=True) + end()
        text = self.report(self.write("log", device("fires"), hit(3), end(), live))
        self.assertIn("live, 1.0: inconclusive: debugging was live", text)
        self.assertNotIn("only on", text)
        self.assertIn("a.frag:9: quiet on 1 device", text)

    def test_a_pause_adds_no_hit_and_only_a_forced_end_is_told(self) -> None:
        pause = event("pause", kind="break", file="a.frag", line=3, pause=1)
        run = device() + hit(3) + pause + event("resume", reason="continue", message=None)
        (site,) = self.sarif(self.write("log", run, end()))
        self.assertEqual(site["properties"]["hits"], 1)
        self.write("log", run, event("resume", reason="driver", message="cut short"), end())
        self.assertIn("warning: cut short [resume]", self.report("log"))

    def test_a_log_with_no_run_is_an_error_unless_check_wrote_it(self) -> None:
        self.write("log", event("setting", device=None, message="bad"))
        self.assertIn("saw no device", self.junit("log").find(".//error").get("message"))
        self.write("log", event("finding", device=None, severity="warning", rule="r"))
        self.assertIsNone(self.junit("log").find(".//error"))

    def test_a_file_is_one_by_whichever_way_it_was_included(self) -> None:
        same = ["s/a/../c.h", "s\\b\\..\\c.h", "./s//./c.h", "out/s/c.h", f"{self.folder}/s/c.h"]
        same += ["/ci/s/c.h", "/ci/deep/s/c.h"]
        hits = [hit(3, file=file) for file in [*same, "s/../../../c.h", "/cinema/c.h"]]
        roots = [f"--source-root={root}" for root in [".", "./out/", "/ci", "/ci/deep"]]
        results = self.sarif(*roots, self.write("log", device(), *hits, end()))
        places = {r["message"]["text"].split(":")[0]: r["properties"]["hits"] for r in results}
        self.assertEqual(places, {"s/c.h": len(same), "../../c.h": 1, "/cinema/c.h": 1})

    def test_processes_share_a_log_and_ids_come_round_again(self) -> None:
        first = device("a") + device("b", pid=8) + hit(3, pid=8) + end(pid=8)
        text = self.report(self.write("log", first, device("b"), shader(3), end()))
        self.assertIn("b, 1.0: fired 1 time in 1 of 2 runs", text)
        self.assertIn("DID NOT FINISH on a", text)
        self.assertNotIn("DID NOT FINISH on b", text)

    def test_run_ids_tell_equal_process_ids_apart(self) -> None:
        devices = device("a", run_id="1") + device("b", run_id="2")
        self.write("log", devices, hit(3, run_id="1"), end(run_id="1"), end(run_id="2"))
        (site,) = self.sarif("log")
        self.assertEqual(site["properties"]["fired"], ["a, 1.0"])

    def test_counts_stay_whole_past_the_limits(self) -> None:
        runs = [device(f"gpu {i}") + hit(3, pipeline="kept") + end() for i in range(10)]
        messages = [event("setting", message=str(i)) for i in range(1002)]
        messages.append(event("finding", severity="error", rule="last"))
        text = self.report(self.write("log", *runs, *messages))
        self.assertRegex(text, r"error: .* \[check-last\]")
        self.assertIn("hit 10 times on 10 devices", text)
        self.assertEqual(text.count("kept"), 8)
        self.assertIn("2 more messages", text)

    def test_a_device_on_which_a_known_site_newly_fires_has_an_example(self) -> None:
        def runs(line: int, count: int) -> list[str]:
            hits = [hit(line, source="x", pipeline=f"kept{i}") for i in range(count)]
            return [device(f"gpu {i}") + each + end() for i, each in enumerate(hits)]

        self.write("old", *runs(3, 10))
        for line in (3, 4):
            text = self.report("--baseline", "old", self.write("new", *runs(line, 20)))
            kept = [i for i in range(20) if f'"kept{i}"' in text]
            self.assertEqual(kept, [*range(8), *range(10, 18)])

    def test_rebuilds_are_one_site_and_stripped_shaders_are_not(self) -> None:
        hits = [hit(3, file="./s/a.frag"), hit(3, file="C:\\ci\\s\\a.frag", shader="bb")]
        hits += [hit(None, file=None, shader=name, word=40) for name in ["cc", "dd"]]
        results = self.sarif("--source-root", "C:\\ci\\", self.write("log", device(), *hits, end()))
        shaders = [result["properties"]["shaders"] for result in results]
        self.assertEqual(shaders, [["aa", "bb"], ["cc"], ["dd"]])

    def test_two_files_of_one_name_are_two_sites_in_any_order(self) -> None:
        # As in older logs, only hits have source text, and the quiet run may be read first.
        both = shader(3) + shader(3, shader="bb")
        self.write("a", device("a"), both, hit(3, source="A(x);"), end())
        self.write("b", device("b"), both, hit(3, source="A(y);", shader="bb", count=5), end())
        self.write("c", *[device("c"), both, shader(3, shader="rebuilt"), end()] * 2)
        self.write("d", device("c"), hit(3, source="  A(x); ", shader="rebuilt"), end())
        for logs in itertools.permutations("abcd"):
            text = self.report(*logs)
            self.assertIn("2 of 2 sites fired", text)
            self.assertIn("hit 2 times on 2 devices; quiet on 1", text)
            self.assertIn("c, 1.0: fired 1 time in 1 of 3 runs", text)
            self.assertIn("hit 5 times only on b, 1.0; quiet on 2", text)
        names = [case.get("name") for case in self.junit("a", "b")[0].iter("testcase")]
        self.assertEqual(names[1:], ["a.frag:3 (A(x);)", "a.frag:3 (A(y);)"])
        results = self.sarif("--baseline", "a", "a", "b")
        states = {each["properties"]["hits"]: each["baselineState"] for each in results}
        self.assertEqual(states, {1: "unchanged", 5: "new"})
        self.assertNotEqual(*(each["partialFingerprints"] for each in results))

    def test_a_site_without_text_joins_neither_of_two_that_it_could_be(self) -> None:
        hits = hit(3, source="A(x);") + hit(3, source="A(y);", shader="bb")
        text = self.report(
            self.write("log", device(), hits, device("z"), shader(3, shader="cc"), end())
        )
        self.assertIn("2 of 3 sites fired", text)
        self.assertNotIn("only on", text)
        self.write("log", device(), hit(3), hit(3, shader="bb", function="blur"), end())
        self.assertIn("2 of 2 sites fired", self.report("log"))

    def test_a_statement_is_whole_and_is_the_site_that_an_older_log_has_one_line_of(self) -> None:
        whole = hit(3, source=" b);", statement="A(a,\n b);", statement_line=2, shader="bb")
        self.write("log", device(), hit(3, source=" b);"), whole, end())
        self.assertIn("hit 2 times on gpu, 1.0\n    2 | A(a,\n    3 |  b);\n", self.report("log"))
        self.assertIn("A(a,\n b);\n", self.junit("log").find(".//failure").text)

    def test_values_stay_exact_and_a_sure_sample_wins(self) -> None:
        def samples(value: object) -> list[dict]:
            return [{"stack": [{"locals": [{"name": "v", "value": value}]}]}]

        unsure = hit(3, samples=samples(666), best_effort=True)
        sure = hit(3, samples=samples([2**64 - 1, -(2**63), 0.1, "NaN", None]))
        text = self.report(self.write("log", device(), unsure, sure, unsure, end()))
        self.assertIn("v = [18446744073709551615, -9223372036854775808, 0.1, NaN, ?]", text)
        self.assertNotIn("666", text)
        self.assertIn("incomplete or wrong", self.report(self.write("log", unsure)))

    def test_a_count_that_may_be_too_high_or_too_low_says_so(self) -> None:
        for key, note in ("may_repeat", "more than once"), ("at_least", "the counter was lost"):
            for marked in (False, True):
                log = self.write("log", device(), hit(3, **{key: marked}), hit(3), end())
                for form in ("text", "html", "junit", "sarif"):
                    self.assertEqual(note in self.report("--format", form, log), marked, form)

    def test_baseline(self) -> None:
        old = hit(3, source="a") + hit(5, source="b") + hit(9, source="c")
        self.write("old", device(), old, end())
        new = hit(3, source="a") + hit(4, source="a") + hit(5, source="x") + hit(6, source="b")
        self.write("new", device(), shader(9), new, end(), device("z"), hit(3), end())
        states = {
            result["locations"][0]["physicalLocation"]["region"]["startLine"]: result[
                "baselineState"
            ]
            for result in self.sarif("--baseline", "old", "new")
        }
        self.assertEqual(states, {3: "unchanged", 4: "new", 5: "new", 6: "unchanged"})
        text = self.report("--baseline", "old", "new")
        self.assertIn("a.frag:9: quiet on 1 device [no longer fires]", text)
        self.assertIn("z, 1.0: fired 1 time in 1 of 1 run, new on this device", text)
        self.assertNotIn("new", self.report("--baseline", "old", "old").replace("(0 new)", ""))
        self.assertNotIn("baselineState", self.sarif("new")[0])

    def test_a_baseline_is_compared_file_by_file(self) -> None:
        for name, line, files in [("old", 3, "bcdfg"), ("new", 4, "abefgh")]:
            self.write(name, device(), *(hit(line, file=f, source="x") for f in files), end())
        results = self.sarif("--baseline", "old", "new")
        new = [r["message"]["text"][0] for r in results if r["baselineState"] == "new"]
        self.assertEqual(new, ["a", "e", "h"])

    def test_hostile_strings_stay_text(self) -> None:
        self.write("log", hostile_log(HOSTILE))
        text = self.report("log")
        self.assertIn(f"3 | {TAMED}\n", text)
        self.assertNotRegex(text, "[\x1b\r\u202e]|\nforged")
        suites = self.junit("log")
        self.assertEqual([each.get("value") for each in suites.iter("property")], [TAMED] * 2)
        self.assertIn(f"{TAMED} = {{{TAMED} = [{TAMED}]}}", suites.find(".//failure").text)
        result = self.sarif("log")[0]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["region"]["snippet"]["text"], TAMED)
        self.assertRegex(place["artifactLocation"]["uri"], r"\A[A-Za-z0-9%/._~-]+\Z")
        self.assertIn("{{0}}[a] (b)", result["message"]["text"])
        self.assertNotIn("<img", self.report("--format", "html", "log"))


if __name__ == "__main__":
    unittest.main()
