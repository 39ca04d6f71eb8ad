"""What the layer records. tests/oracle/traces.py judges steps and values at large."""

import json
import os
import subprocess
import time
import unittest

import jsonschema
from support import CLI, HERE, Case, line_of, sets_of

SECOND = "global_id.x == 2"


def expected(rounds: int) -> int:
    return 3 * sum(range(rounds)) + 3 + 2


class Steps(Case):
    def test_a_trace_has_each_line_call_and_value_and_fits_the_schemas(self) -> None:
        self.validate()
        (trace,) = self.record(SECOND, "push=3 rounds.comp")
        self.assertEqual(self.results, [expected(3)] * 8)
        self.assertEqual(trace["invocation"], {"global_id": [2, 0, 0]})
        self.assertEqual(
            (trace["cut"], trace["finished"], trace["discarded"]), (False, True, False)
        )
        self.assertEqual(
            [value for name, value in sets_of(trace) if name == "sum"], [0, 0, 3, 0, 0, 3, 9]
        )
        self.assertIn(("pair", [102, 3]), sets_of(trace))
        self.assertEqual(sets_of(trace)[-2], ("data[2]", expected(3)))
        adds = [s for s in trace["steps"] if s["line"] == line_of("rounds.comp", "add")]
        self.assertEqual([(step["function"], step["depth"]) for step in adds], [("sum_up", 1)] * 5)
        notes = [note for step in trace["steps"] for note in step.get("notes", [])]
        self.assertEqual([note["value"] for note in notes if note["role"] == "return"], [3, 9])
        self.assertEqual(
            trace["sources"][0]["text"].split(), (HERE / "rounds.comp").read_text().split()
        )
        self.assertFalse([e for e in self.events if e["event"] == "shader" and e["sites"]])
        for path in ("../../docs", "../released"):
            schema = json.loads((HERE / path / "log.schema.json").read_text())
            for event in self.events:
                jsonschema.Draft202012Validator(schema).validate(event)

    def test_other_drivers_record_the_same(self) -> None:
        def steps() -> list:
            return self.record(SECOND, "push=700 rounds.comp", "--set=trace_steps=100")[0]["steps"]

        first = steps()
        for driver in os.environ["OTHER_DRIVERS"].split(":"):
            self.environment["VK_DRIVER_FILES"] = driver
            self.assertEqual(steps(), first, driver)

    def test_optimized_code_and_code_with_no_debug_info_show_their_values(self) -> None:
        steps = "push=3 rounds-optimized.comp rounds-lines.comp rounds-bare.comp"
        optimized, lines, bare = self.record(SECOND, steps)
        self.assertIn(("sum", 9), sets_of(optimized))
        adds = [s for s in optimized["steps"] if s["line"] == line_of("rounds.comp", "add")]
        self.assertEqual({(step["function"], step["depth"]) for step in adds}, {("sum_up", 1)})
        self.assertIn(9, [value for name, value in sets_of(lines) if name.startswith("%")])
        self.assertEqual(
            [each["by_instruction"] for each in (optimized, lines, bare)], [False, False, True]
        )
        self.assertEqual({step["line"] for step in bare["steps"]}, {None})
        self.assertEqual(max(len(step["sets"]) for step in bare["steps"]), 1)
        self.assertIn(("set0_binding0[2]", expected(3)), sets_of(bare))
        self.assertIn("push_constants._0", [link["name"] for link in self.why("set0_binding0[2]")])

    def test_wide_types_parts_and_shared_memory(self) -> None:
        self.validate()
        (trace,) = self.record("global_id.x == 5", "push=7 memory.comp")
        self.assertEqual(
            sets_of(trace)[1:-1],
            [
                *[("precise_id", 5 / 3), ("wide", -(5 << 40)), ("body.turn", [[10, 0], [0, 10]])],
                *[("body.weights[2]", 0.5), ("spot.y", 5), ("large[1005]", 7)],
                *[("neighbours[5]", 50), ("other", 60), ("own", 57), ("own", 58), ("own", 60)],
                ("before", 0),
            ],
        )
        roles = {link["name"]: link["role"] for link in self.why("data[5]")}
        self.assertEqual(
            [roles[name] for name in ("neighbours[6]", "neighbours[5]", "large[1005]")],
            ["input", "set", "set"],
        )
        self.assertEqual((roles["push.first"], roles["AtomicIAdd(data[13])"]), ("input", "input"))
        self.assertNotIn("body.weights[2]", roles)

    def test_a_vertex_has_its_outputs(self) -> None:
        trace = self.record("*.vert if vertex_index == 1", "tinted.frag")[0]
        outputs = {each["name"]: each["value"] for each in trace["outputs"]}
        self.assertEqual(outputs, {"uv": [2, 0], "gl_Position": [3, -1, 0, 1]})
        self.assertEqual(dict(sets_of(trace)), outputs)

    def test_checks_and_breakpoints_leave_a_trace_as_it_is(self) -> None:
        self.validate()
        (plain,) = self.record(SECOND, "push=3 rounds.comp")
        place = f"rounds.comp:{line_of('rounds.comp', 'add')}"
        (busy,) = self.record(
            SECOND, "push=3 rounds.comp", "--catch=all", "--break", place, status=1
        )
        self.assertEqual(busy["steps"], plain["steps"])


class Copies(Case):
    def test_a_trace_follows_them_from_the_inputs_to_the_outputs(self) -> None:
        self.validate()
        (trace,) = self.record("pixel(3, 12)", "push=0x40800000 copies.frag", "--catch=all")
        self.assertEqual(trace["outputs"][0]["value"], [3.5 / 16, 12.5 / 16, 2, 1])
        for part, inputs in (("y", ["uv.y"]), ("z", ["push.first"]), ("w", ["data[0]", "uv.x"])):
            chain = self.why(f"color.{part}")
            self.assertEqual([link["name"] for link in chain if link["role"] == "input"], inputs)

    def test_a_nan_that_leaves_by_one_is_caught_with_its_origin(self) -> None:
        self.validate()
        for bits, origin in (
            ("0xbf800000", "made by sqrt(-1)"),
            ("0x7fc00000", "that came in by push constant push.first"),
        ):
            self.record("false", f"push={bits} copies.frag", "--catch=nan", status=1)
            (fault,) = [event for event in self.events if event["event"] == "catch"]
            self.assertIn(f"NaN {origin}, written to color", fault["message"])
            self.assertEqual(fault["count"], 256)
            self.assertFalse([event for event in self.events if event.get("unchecked")])


class Cuts(Case):
    def check_ends(self, trace: dict, rounds: int, room: int) -> None:
        self.assertTrue(trace["cut"] and trace["finished"])
        self.assertLessEqual(len(trace["steps"]), room + 2)
        self.assertEqual(sets_of(trace)[0], ("id", 2))
        self.assertEqual(sets_of(trace)[-2], ("data[2]", expected(rounds)))
        (gap,) = [number for number, step in enumerate(trace["steps"]) if step.get("after_cut")]
        caller = trace["places"][trace["places"][trace["steps"][gap]["place"]]["caller"]]
        self.assertEqual(caller["line"], line_of("rounds.comp", "large"))
        sums = [
            value
            for step in trace["steps"][gap:]
            for each in step["sets"]
            if each["name"] == "sum"
            for value in [each["value"]]
        ]
        self.assertEqual(sums, [3 * sum(range(n + 1)) for n in range(rounds - len(sums), rounds)])
        self.assertGreater(len(sums), 5)
        self.assertIn("its middle is cut out", self.said)
        self.assertIn(
            "depends on steps that were cut out", self.cli("trace", "--why", "large", self.log)
        )

    def test_too_many_steps_keep_the_start_and_the_end(self) -> None:
        self.check_ends(
            self.record(SECOND, "push=100 rounds.comp", "--set=trace_steps=60")[0], 100, 60
        )

    def test_so_does_a_buffer_that_fills_up_and_is_used_again(self) -> None:
        steps = "push=5000 rounds.comp push=3 rounds.comp push=2222 rounds.comp rounds=2"
        traces = self.record(SECOND, steps, "--set=trace_steps=100")
        self.assertEqual([trace["cut"] for trace in traces], [True, False, True] * 2)
        self.check_ends(traces[5], 2222, 100)
        self.assertEqual(sets_of(traces[3])[-2], ("data[2]", expected(5000)))
        self.assertIn(("small", 3), sets_of(traces[0]))


class Choosing(Case):
    def test_a_pixels_history_has_each_draw_in_order(self) -> None:
        self.validate()
        steps = "rounds.comp push=51 tinted.frag discarding.frag demoting.frag"
        steps += " push=255 label=top tinted.frag"
        traces = self.record("pixel(3, 12)", steps)
        self.assertEqual([trace["command"]["index"] for trace in traces], [1, 2, 3, 4])
        self.assertEqual([trace["discarded"] for trace in traces], [False, True, True, False])
        colors = [[each["value"] for each in trace["outputs"]] for trace in traces]
        self.assertEqual(
            colors, [[[0.2, 1 / 16, 12.5 / 16, 1]], [], [], [[1, 1 / 16, 12.5 / 16, 1]]]
        )
        history = self.cli("trace", self.log).split("history of pixel (3, 12)")[1].splitlines()
        self.assertRegex(history[2], 'trace 2: frame 0, draw 2, .*"discarding.frag.spv": discarded')
        self.assertRegex(history[4], r'in "top", .*color = \(1, ')
        self.assertRegex(history[5], "early depth .* before blending")
        chain = self.why("discard", "--number=2")
        self.assertEqual(
            [(link["name"], link["through"]) for link in chain][1:],
            [("condition", "branch"), ("uv.x", "branch")],
        )
        self.assertFalse(any(t["discarded"] for t in self.record("pixel(12, 3)", steps)))

    def test_samples_labels_and_frames_choose(self) -> None:
        steps = "rounds.comp label=wanted rounds.comp"
        traces = self.record("rounds.comp if global_id.x >= 3", steps, "--set=samples=2")
        self.assertEqual(
            [(t["command"]["index"], t["matched"]) for t in traces],
            [(0, 5), (0, 5), (1, 5), (1, 5)],
        )
        # More rounds than the pool has buffers, so those that are not wanted must come free.
        traces = self.record(SECOND, f"{steps} rounds=40", "--set=labels=want*")
        self.assertEqual([trace["command"]["labels"] for trace in traces], [["wanted"]] * 40)
        self.assertFalse(self.record(SECOND, steps, "--set=frames=1-"))
        self.assertIn("has chosen no invocation", self.said)

    def test_traces_that_have_no_room_are_counted(self) -> None:
        traces = self.record("true", "rounds.comp", "--set=samples=8", "--set=trace_steps=500000")
        dropped = [(e["what"], e["count"]) for e in self.events if e["event"] == "dropped"]
        self.assertEqual((len(traces), dropped), (4, [("trace", 4)]))
        self.assertIn("4 traces, and 4 that had no room", self.said)

    def test_no_request_is_silent(self) -> None:
        requests = "other.comp if true, nothing > 1, rounds.comp if nowhere, global_id.x == 99, 1 +"
        self.assertFalse(self.record(requests, "rounds.comp", "--fail-on=unwatched", status=1))
        for words in (
            '"other.comp if true" has matched no shader',
            '"nothing > 1" has matched no shader; it cannot be set in compute shader',
            '"rounds.comp if nowhere" cannot be set in compute shader',
            '"global_id.x == 99" has chosen no invocation',
            '"1 +" of the setting trace is left out',
        ):
            self.assertIn(words, self.said)
        self.cli(
            "run", "--fail-on=unwatched", "--trace", SECOND, "--", *self.subject("rounds.comp")
        )
        self.assertIn("1 trace, NOT KEPT: add --log FILE", self.said)
        self.assertNotIn("warning", self.said)


class Later(Case):
    """Pipelines are built again on a thread, so these wait for what that brings about."""

    def start(self, steps: str, *options: str) -> None:
        command = [CLI, "run", "--fail-on=error", "--log", self.log, *options, "--"]
        self.program = subprocess.Popen(
            [*command, *self.subject(f"{steps} until=stop")],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(self.stop)

    def stop(self) -> list[dict]:
        (self.folder / "stop").touch()
        self.assertEqual(self.program.wait(200), 0)
        return self.read_log()

    def wait_for(self, event: str, count: int = 1) -> None:
        while not self.log.exists() or self.log.read_text().count(f'"event":"{event}"') < count:
            self.assertIsNone(self.program.poll(), f"the log has no {event}")
            time.sleep(0.02)

    def test_an_invocation_that_hits_again_is_traced_once(self) -> None:
        self.start("push=1000000 asserting.comp", "--trace=hits")
        self.wait_for("trace")
        self.wait_for("hit", self.log.read_text().count('"event":"hit"') + 10)
        (trace,) = self.stop()
        self.assertEqual((trace["trace"], trace["invocation"]), ("hits", {"global_id": [6, 0, 0]}))
        self.assertIn(
            line_of("asserting.comp", "assert"), [step["line"] for step in trace["steps"]]
        )

    def test_one_that_hits_no_more_is_not_kept(self) -> None:
        self.start("push=0 asserting.comp", "--trace=hits,*.comp if global_id.x == 1")
        self.wait_for("trace", 150)
        self.assertEqual({trace["trace"] for trace in self.stop()}, {"*.comp if global_id.x == 1"})
        self.assertEqual(len([event for event in self.events if event["event"] == "hit"]), 1)

    def test_a_hit_that_does_not_recur_names_the_trace_for_the_next_run(self) -> None:
        steps = "push=1000000 asserting.comp"
        self.assertEqual(self.record("hits", steps, status=1), [])
        self.assertIn("did not hit again", self.said)
        (request,) = [event["trace"] for event in self.events if event["event"] == "setting"]
        (trace,) = self.record(request, steps, status=1)
        self.assertEqual(trace["invocation"], {"global_id": [6, 0, 0]})

    def test_ctl_starts_and_ends_a_trace(self) -> None:
        self.environment["XDG_RUNTIME_DIR"] = str(self.folder)
        self.start("push=3 rounds.comp", "--set=debugging=live")
        self.wait_for("module")
        pid = json.loads(self.log.read_text().splitlines()[0])["pid"]
        self.cli("ctl", pid, "trace", "1 +", status=1)
        self.cli("ctl", pid, "untrace", SECOND, status=1)
        self.assertNotIn('"event":"trace"', self.log.read_text())
        self.assertIn("set; its pipelines", self.cli("ctl", pid, "trace", SECOND))
        self.wait_for("trace")
        self.cli("ctl", pid, "untrace", SECOND)
        self.cli("ctl", pid, "trace", "global_id.x == 3")
        while "[3,0,0]" not in self.log.read_text():
            self.wait_for("trace", self.log.read_text().count('"event":"trace"') + 1)
        traces = self.stop()
        self.assertEqual(sets_of(traces[0])[-2], ("data[2]", expected(3)))
        self.assertEqual(traces[-1]["trace"], "global_id.x == 3")
        chosen = [trace["invocation"]["global_id"][0] for trace in traces]
        self.assertEqual(chosen, sorted(chosen))


if __name__ == "__main__":
    unittest.main()
