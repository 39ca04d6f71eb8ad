"""Processes of a run that use Vulkan without the layer."""

import sys
import unittest

from harness import NEW_LOADER, Case, subject

HELD = subject(bad=0, rounds=2, ending="wait")
UNSET = ["env", "-u", "VK_INSTANCE_LAYERS"]
ONLY_LINKS = [
    sys.executable,
    "-c",
    f"import ctypes, sys; ctypes.CDLL('{NEW_LOADER}'); sys.stdin.read()",
]


class Children(Case):
    def test_only_the_one_that_missed_the_layer_is_named(self) -> None:
        said = self.run_held(0, HELD, ONLY_LINKS, [*UNSET, *HELD])
        self.assertEqual(said.count("without the layer"), 1)
        self.assertRegex(said, r'"run-subject" \(process \d+\).* started without the variables')

    def test_it_fails_a_run_that_must_watch_everything(self) -> None:
        misled = ["env", "XDG_DATA_DIRS=/nowhere"]
        said = self.run_held(1, HELD, [*misled, *HELD], options=["--fail-on=unwatched"])
        self.assertIn("VK_LOADER_DEBUG=layer shows why", said)


if __name__ == "__main__":
    unittest.main()
