"""The coverage oracle: what is said to be reached or missed must be so in the model."""

import os
import re
import sys
from collections import Counter, defaultdict

from builds import Build, Workshop, compilers_builds, module_of
from generator import COMMAND_LINE, generate
from languages import LANGUAGES, Language
from model import INVOCATIONS, RESULT_WORDS, Program
from oracle import batches, read_options


def judge(build: Build, program: Program, events: list[dict], counts: Counter) -> list[str]:
    run = program.run(set(program.stops))[0]
    ran = {line for line, _ in run.path}
    reached = {line for event in events for line in event["reached"]}
    missed = {line for event in events for line in event["missed"]} - reached
    faults = [f"line {line} ran, and is missed" for line in missed & ran]
    faults += [f"line {line} is reached" for line in (reached - ran) & set(program.stops)]
    # An optimizer may compute a line before its branch, or leave it code in only one copy.
    if build.is_optimized:
        counts["moved"] += len(faults)
        faults = []
    counts.update(
        ran=len(ran),
        reached=len(reached & ran),
        idle=len(set(program.stops) - ran),
        missed=len(missed & set(program.stops)),
    )
    source = program.text.splitlines()
    # A line's last branch is its `if`; any before it are of && and ||.
    last = {branch["line"]: branch["taken"] for branch in events[-1]["branches"]}
    for line, ways in last.items():
        if not build.is_optimized and source[line - 1].lstrip().startswith("if "):
            if line in program.stops and " = " not in source[line - 1]:
                counts["branches"] += 1
                if ways != [(line, way) in run.outcomes for way in (True, False)]:
                    faults.append(f"the branch of line {line} did not go {ways}")
    return faults


def try_batch(
    workshop: Workshop, seeds: list[int], language: Language, counts: dict[str, Counter]
) -> set[int]:
    builds = compilers_builds(language)
    programs = {seed: generate(seed, seed % 2 == 1, language) for seed in seeds}
    for seed, program in programs.items():
        # Eight invocations would reach nearly everything.
        text = re.sub(rf"(local_size_x = |numthreads\(){INVOCATIONS}", r"\g<1>1", program.text)
        workshop.compile(f"p{seed}", text, builds, COMMAND_LINE)
    wrong = set()
    for build in builds:
        results, events = workshop.run([module_of(f"p{seed}", build) for seed in seeds], [])
        for (seed, program), result in zip(programs.items(), results, strict=True):
            name = f"p{seed}.{language.suffix}"
            own = [e for e in events if e["event"] == "coverage" and e["file"].endswith(name)]
            faults = judge(build, program, own, counts[build.name])
            if result[:RESULT_WORDS] != program.run(set())[0].results:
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
            f"{sums['idle']} that did not, {sums['missed']} are missed; {sums['moved']} are "
            f"misplaced by the optimizer; {sums['branches']} branches judged"
        )
    print(f"{len(wrong)} of {len(options.seeds)} programs had something wrong")
    # Listing no line would be never wrong.
    is_poor = any(
        s["reached"] < s["ran"] / 2 or s["moved"] > s["ran"] / 100 for s in counts.values()
    )
    return int(bool(wrong) or is_poor)


if __name__ == "__main__":
    sys.exit(main())
