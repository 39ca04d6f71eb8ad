"""The value oracle: no value, count or stack in a report may differ from the model's.

Odd seeds have DebugBreaks, which make spirv-opt keep more. All have breakpoints.
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from builds import BARE, BUILDS, NO_BLOCKS, Build, Workshop, module_of
from generator import COMMAND_LINE, generate
from judge import Stop, choose_stops, judge_stop
from languages import GLSL, LANGUAGES, Language
from model import Program

BATCH = 50  # programs whose breakpoints fit in one setting
SUMS = ["stops", "inexact", "short", "refused", "not judged", "samples", "left over", "set"]
SHARES = {"shown": "set", "last known": "set", "read, shown": "read"}


@dataclass
class Trial:
    name: str
    program: Program
    stops: list[Stop]
    builds: list[Build]


def prepare(workshop: Workshop, seed: int, language: Language = GLSL) -> Trial:
    name, program = f"p{seed}", generate(seed, seed % 2 == 1, language)
    rare = {NO_BLOCKS: 0, BARE: 1}
    builds = [build for build in BUILDS if build.language == language]
    builds = [build for build in builds if build not in rare or seed % 9 == rare[build]]
    workshop.compile(name, program.text, builds, COMMAND_LINE)
    return Trial(name, program, choose_stops(program, f"{name}.{language.suffix}", seed), builds)


class Oracle:
    def __init__(self) -> None:
        self.counts: dict[tuple[str, str], Counter] = defaultdict(Counter)
        self.wrong: set[str] = set()

    def judge(self, build: Build, trial: Trial, results: list[int], events: list[dict]) -> None:
        faults = []
        if results != [word for run in trial.program.run(set()) for word in run.results]:
            faults.append("the shader's results are not the model's")
        # With the setting catch. No program does what is undefined.
        faults += [event["message"] for event in events if event["event"] == "catch"]
        for stop in trial.stops:
            verdict = judge_stop(build, trial.program, stop, events)
            faults += [f"{stop.text or stop.line}: {fault}" for fault in verdict.faults[:1]]
            kind = "breakpoint" if trial.program.breaks else "breakpoint, no DebugBreak"
            self.counts[build.name, kind if stop.text else "DebugBreak"] += verdict.counts
        for fault in faults:
            print(f"WRONG: {trial.name}, {build.name}, {fault}", flush=True)
            self.wrong.add(trial.name)

    def try_batch(self, workshop: Workshop, seeds: list[int], language: Language) -> None:
        prepared = [prepare(workshop, seed, language) for seed in seeds]
        for build in (build for build in BUILDS if build.language == language):
            trials = [trial for trial in prepared if build in trial.builds]
            results, events = workshop.run(
                [module_of(trial.name, build) for trial in trials],
                [stop.text for trial in trials for stop in trial.stops if stop.text],
            )
            by_name = defaultdict(list)
            for event in events:
                by_name[
                    Path(event.get("file") or event.get("breakpoint", "")).name.split(".")[0]
                ] += [event]
            for trial, result in zip(trials, results, strict=True):
                self.judge(build, trial, result, by_name[trial.name])

    def report(self) -> None:
        print(f"{'':40}" + "".join(f"{name:>12}" for name in [*SUMS, *SHARES]))
        for (build, kind), counts in sorted(self.counts.items()):
            row = [f"{counts[name]:12}" for name in SUMS]
            row += [f"{counts[name] / max(counts[of], 1):12.1%}" for name, of in SHARES.items()]
            print(f"{build:13}{kind:27}" + "".join(row))

    def hides_values(self) -> bool:
        """Hiding every value would be never wrong."""
        at_breaks = [counts for (_, kind), counts in self.counts.items() if kind == "DebugBreak"]
        total = sum(at_breaks, Counter())
        return total["shown"] <= 0.9 * total["set"]


def read_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tree", type=Path, help="the build folder")
    parser.add_argument("driver", help="its manifest")
    parser.add_argument("seeds", help="such as 1-100,258")
    parser.add_argument("--language", choices=LANGUAGES, default="glsl")
    parser.add_argument("--validate", action="store_true", help="run the validation layer too")
    parser.add_argument("--keep", type=Path, help="a folder for the shaders")
    options = parser.parse_args()
    ranges = [[int(end) for end in each.split("-")] for each in options.seeds.split(",")]
    options.seeds = [seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)]
    return options


def batches(options: argparse.Namespace) -> Iterator[tuple[Workshop, list[int]]]:
    for start in range(0, len(options.seeds), BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)).resolve()
            workshop = Workshop(options.tree.resolve(), options.driver, folder, options.validate)
            yield workshop, options.seeds[start : start + BATCH]


def main() -> int:
    options = read_options(__doc__)
    oracle = Oracle()
    for workshop, seeds in batches(options):
        oracle.try_batch(workshop, seeds, LANGUAGES[options.language])
    oracle.report()
    print(f"{len(oracle.wrong)} of {len(options.seeds)} programs had something wrong")
    return int(bool(oracle.wrong) or oracle.hides_values())


if __name__ == "__main__":
    sys.exit(main())
