"""The coverage oracle: what is said to be reached or missed must be so in the model."""

import os
import sys
from collections import Counter, defaultdict

from builds import BARE, BUILDS, NO_BLOCKS, ROUND_TRIP, Build, Workshop, module_of
from generator import COMMAND_LINE, generate
from languages import LANGUAGES, Language
from model import Program
from oracle import batches, read_options


def judge(build: Build, program: Program, events: list[dict], counts: Counter) -> list[str]:
    runs = program.run(set(program.stops))
    ran = {line for run in runs for line, _ in run.path}
    reached = {line for event in events for line in event["reached"]}
    missed = {line for event in events for line in event["missed"]} - reached
    faults = [f"line {line} ran, and is missed" for line in missed & ran]
    # An optimizer may compute a line before its branch, or fold a call's lines into one another's.
    early = (reached - ran) & set(program.stops)
    if not build.is_optimized:
        faults += [f"line {line} did not run, and is reached" for line in early]
    counts.update(
        ran=len(ran),
        reached=len(reached & ran),
        idle=len(set(program.stops) - ran),
        missed=len(missed & set(program.stops)),
        early=len(early),
    )
    taken = {outcome for run in runs for outcome in run.outcomes}
    source = program.text.splitlines()
    # A line's last branch is its `if`; any before it are of && and ||.
    last = {branch["line"]: branch["taken"] for branch in events[-1]["branches"]}
    for line, ways in last.items():
        if not build.is_optimized and source[line - 1].lstrip().startswith("if "):
            if line in program.stops and " = " not in source[line - 1]:
                counts["branches"] += 1
                if ways != [(line, True) in taken, (line, False) in taken]:
                    faults.append(f"the branch of line {line} did not go {ways}")
    return faults


def try_batch(
    workshop: Workshop, seeds: list[int], language: Language, counts: dict[str, Counter]
) -> set[int]:
    builds = [
        b for b in BUILDS if b.language == language and b not in (BARE, NO_BLOCKS, ROUND_TRIP)
    ]
    programs = {seed: generate(seed, seed % 2 == 1, language) for seed in seeds}
    for seed, program in programs.items():
        workshop.compile(f"p{seed}", program.text, builds, COMMAND_LINE)
    wrong = set()
    for build in builds:
        results, events = workshop.run([module_of(f"p{seed}", build) for seed in seeds], [])
        for (seed, program), result in zip(programs.items(), results, strict=True):
            name = f"p{seed}.{language.suffix}"
            own = [e for e in events if e["event"] == "coverage" and e["file"].endswith(name)]
            faults = judge(build, program, own, counts[build.name])
            if result != [word for run in program.run(set()) for word in run.results]:
                faults.append("the shader's results are not the model's")
            for fault in faults[:2]:
                print(f"WRONG: p{seed}, {build.name}, {fault}", flush=True)
                wrong.add(seed)
    return wrong


def main() -> int:
    os.environ["VK_SHADERBREAK_COVERAGE"] = "true"
    options, wrong = read_options(__doc__), set()
    counts: dict[str, Counter] = defaultdict(Counter)
    for workshop, seeds in batches(options):
        wrong |= try_batch(workshop, seeds, LANGUAGES[options.language], counts)
    for build, sums in counts.items():
        print(
            f"{build:13}of {sums['ran']} lines that ran, {sums['reached']} are reached; of "
            f"{sums['idle']} that did not, {sums['missed']} are missed and {sums['early']} reached; "
            f"{sums['branches']} branches judged"
        )
    print(f"{len(wrong)} of {len(options.seeds)} programs had something wrong")
    # Listing no line would be never wrong.
    return int(bool(wrong) or any(sums["reached"] < sums["ran"] / 10 for sums in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
