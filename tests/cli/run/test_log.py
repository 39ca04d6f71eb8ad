"""The log stays whole, and its published schema describes it."""

import copy
import json
import resource
import subprocess
import unittest
from collections import Counter

import jsonschema
from harness import CLI, DOCS, LAYERS, OURS, Case, events, subject, wait_until

SCHEMA = json.loads((DOCS / "log.schema.json").read_text())


class LogCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {
            "XDG_DATA_DIRS": f"{LAYERS}/new/share:{LAYERS}/below/share",
            "VK_INSTANCE_LAYERS": OURS,
            "VK_SHADERBREAK_LOG": str(self.log),
            "VK_SHADERBREAK_STDERR": "never",
        }

    def write(self, command: list[str], status: int = 0, **options: object) -> None:
        self.finish(self.start(command, **options), status)

    def kinds(self) -> list[str]:
        return [event["event"] for event in events(self.log)]


class Integrity(LogCase):
    def writers(self, count: int, rounds: int) -> list[subprocess.Popen]:
        """Their lines are several pages long."""
        self.env["VK_SHADERBREAK_SAMPLES"] = "64"
        return [self.start(subject(rounds=rounds, bad=64)) for _ in range(count)]

    def test_many_processes_share_a_file(self) -> None:
        writers = self.writers(8, 40)
        for writer in writers:
            self.finish(writer, 0)
        hits = Counter(event["pid"] for event in events(self.log, "hit"))
        self.assertEqual(hits, {writer.pid: 40 for writer in writers})
        self.assertGreater(max(map(len, self.log.read_bytes().split(b"\n"))), 3 * 4096)
        self.assertNotIn(b"  " * 8, self.log.read_bytes())

    def test_a_process_that_is_killed_has_logged_all_that_it_waited_for(self) -> None:
        self.write(subject(rounds=5, ending="kill"), -9)
        self.assertEqual(self.kinds(), ["device", "shader"] + ["hit"] * 5)

    def test_writers_that_are_killed_at_work_cost_another_nothing(self) -> None:
        self.log.touch()
        victims = self.writers(3, 10**9)
        (survivor,) = self.writers(1, 100)
        for victim in victims:
            mark = b'"pid":%d,' % victim.pid
            wait_until(lambda mark=mark: self.log.read_bytes().count(mark) > 5)
            victim.kill()
            victim.wait()
        self.finish(survivor, 0)
        self.write(subject(rounds=0))
        self.assertEqual(sum(hit["pid"] == survivor.pid for hit in events(self.log, "hit")), 100)

    def test_the_next_writer_clears_a_write_that_was_cut_short(self) -> None:
        # A kill seldom lands inside a write. A limit on the file's size always does.
        self.log.write_bytes(b"\n" * (1 << 24))
        limit = self.log.stat().st_size + 5000
        self.env["VK_SHADERBREAK_SAMPLES"] = "64"
        self.write(
            subject(bad=64),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        self.assertEqual(self.log.stat().st_size, limit)
        self.log.write_bytes(self.log.read_bytes().lstrip())
        self.assertRaises(AssertionError, self.kinds)
        self.write(subject())
        self.assertEqual(self.kinds(), ["device", "shader", "device", "shader", "hit", "end"])

    def test_a_stump_of_any_length_is_cleared(self) -> None:
        for stump in ("{", '{"format":1,"command":{"index":0}'):
            self.log.write_text(stump)
            self.write(subject(rounds=0))
            self.assertEqual(self.kinds(), ["device", "shader", "end"])

    def test_what_only_lacks_a_newline_is_kept(self) -> None:
        for text in ('{"format":1,"event":"end"}', "someone's notes"):
            self.log.write_text(text)
            self.write(subject(rounds=0))
            first, rest = self.log.read_text().split("\n", 1)
            self.assertEqual(first, text)
            self.log.write_text(rest)
            self.assertEqual(self.kinds(), ["device", "shader", "end"])


def closed(schema: dict) -> dict:
    """The schema, but a key that it does not describe is an error."""
    schema = copy.deepcopy(schema)
    parts = schema["$defs"]
    for name in (
        *("command", "invocation", "sample", "frame", "local", "location", "resource"),
        *("step", "traced_value"),
    ):
        parts[name]["additionalProperties"] = False
    for branch in schema["allOf"]:
        part = parts[branch["if"]["properties"]["event"]["const"]]
        inherited = schema["properties"] | (parts["site"]["properties"] if "$ref" in part else {})
        part["properties"] = dict.fromkeys(inherited, True) | part.get("properties", {})
        part["additionalProperties"] = False
    return schema


class Schema(LogCase):
    def test_real_events_of_every_kind_fit_and_spoiled_ones_do_not(self) -> None:
        self.write(subject(ending="lose"))
        self.write(subject("assert-stripped"))
        self.write(subject(self.faulty_shader()))
        self.write(["env", "VK_SHADERBREAK_DEBUGGING=live", *subject(rounds=0)])
        self.env |= {
            "VK_SHADERBREAK_ATTRIBUTION": "command",
            "VK_SHADERBREAK_BREAK_AT": "assert.comp:19 if id == 5, absent.comp:1",
            "VK_SHADERBREAK_PRINTF_LINES": "1",
            "VK_SHADERBREAK_ON_HIT": "pause",
            "VK_SHADERBREAK_PAUSE_TIMEOUT": "0.01",
            "VK_SHADERBREAK_RUN_ID": "nightly",
            "VK_SHADERBREAK_LOCALS": "perhaps",
        }
        self.write(subject())
        self.write(subject("printing"))
        self.write(["env", "VK_SHADERBREAK_COVERAGE=true", *subject()])
        self.write(["env", "VK_SHADERBREAK_TRACE=global_id.x == 5", *subject()])
        self.write(
            ["env", "VK_SHADERBREAK_SHADERS=!main,a", "VK_SHADERBREAK_BREAK_AT=a", *subject()]
        )
        self.env |= {"VK_SHADERBREAK_CATCH": "all", "VK_SHADERBREAK_DUMP": "saved"}
        self.write(subject("faulty"))
        self.write(["env", "VK_SHADERBREAK_IGNORE=ratio()", *subject("faulty")])
        self.write(subject("faulty-bare"))
        self.write([CLI, "check", "--json", self.faulty_shader()], 1)
        real = events(self.log) + [json.loads(line) for line in self.out.splitlines()]
        described = {branch["if"]["properties"]["event"]["const"] for branch in SCHEMA["allOf"]}
        self.assertEqual({event["event"] for event in real}, described)

        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        published = jsonschema.Draft202012Validator(SCHEMA)
        strict = jsonschema.Draft202012Validator(closed(SCHEMA))
        first = json.loads((DOCS.parent / "tests/released/log.schema.json").read_text())
        released = jsonschema.Draft202012Validator(first)
        for event in real:
            released.validate(event)
            published.validate(event)
            strict.validate(event)
        for event in {event["event"]: event for event in real}.values():
            self.assertFalse(published.is_valid(event | {"format": 2}))
            for key in event:
                self.assertFalse(published.is_valid(event | {key: [[]]}), key)
            self.assertTrue(published.is_valid(event | {"new": 1}))
            self.assertFalse(strict.is_valid(event | {"new": 1}))
            self.assertTrue(published.is_valid(event | {"event": "new"}))


unittest.main()
