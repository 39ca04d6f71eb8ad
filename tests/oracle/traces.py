"""The oracle for traces: each step's line and values, and each chain of --why, against the model.

A plain build must agree in everything. An optimized one may lack steps and values, and may have
merged equal values, but must show nothing that the model did not have.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from builds import Build, Workshop, compilers_builds, module_of
from generator import COMMAND_LINE, generate
from judge import Verdict, compare_sample
from languages import LANGUAGES, SLANG, Language
from model import RESULT_WORDS, Invocation, Origin, Program
from oracle import batches, read_options

TRACED = 5  # the invocation


def flatten(trace: dict, shape: int, value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Each scalar, with its name in GLSL."""
    own = trace["shapes"][shape]
    if own["form"] == "struct":
        for member in own["members"]:
            part = value and value[member["name"]]
            yield from flatten(trace, member["shape"], part, f"{name}.{member['name']}")
    elif "element" in own:
        for i in range(own["length"]):
            access = f".{'xyzw'[i]}" if own["form"] == "vector" else f"[{i}]"
            yield from flatten(trace, own["element"], value and value[i], name + access)
    else:
        yield name, value


def build_value(trace: dict, shape: int, scalars: Iterator) -> object:
    own = trace["shapes"][shape]
    if own["form"] == "struct":
        return {m["name"]: build_value(trace, m["shape"], scalars) for m in own["members"]}
    if "element" in own:
        return [build_value(trace, own["element"], scalars) for _ in range(own["length"])]
    return next(scalars)


def values_of(step: dict) -> list[dict]:
    return sorted(step["sets"] + step.get("notes", []), key=lambda value: value["id"])


def stacks_of(trace: dict) -> Iterator[list[dict]]:
    """Before each step, as a sample has it. It follows docs/log-format.md, and shares no code."""
    held: dict[int, dict[int, object]] = defaultdict(dict)
    globals = [i for i, each in enumerate(trace["variables"]) if each["kind"] == "global"]

    def take(value: dict) -> None:
        scalars = flatten(trace, value["shape"], value["value"])
        for index, (_, scalar) in enumerate(scalars, value.get("first", 0)):
            held[value.get("variable", -1)][index] = scalar

    def local(number: int, is_stale: bool) -> dict:
        variable = trace["variables"][number]
        scalars = (held[number].get(index) for index in range(sys.maxsize))
        value = build_value(trace, variable["shape"], scalars)
        value = value if any(scalar is not None for scalar in held[number].values()) else None
        shown = {"value": None, "last_known": value} if is_stale else {"value": value}
        type = trace["shapes"][variable["shape"]]["type"]
        return {"name": variable["name"], "type": type, "unavailable": "?"} | shown

    for step in trace["steps"]:
        for number in step.get("clears", []):
            held[number].clear()
        for value in values_of(step):
            if value.get("passed"):
                take(value)
        stack, number = [], step["place"]
        while number is not None:
            place = trace["places"][number]
            listed = [local(each, each in place.get("stale", [])) for each in place["variables"]]
            names = {each["name"] for each in listed}
            listed += [
                local(each, False)
                for each in globals
                if trace["variables"][each]["name"] not in names
            ]
            stack.append(place | {"locals": listed})
            number = place.get("caller")
        yield stack
        for value in values_of(step):
            take(value)


def lines_lost(build: Build, program: Program) -> set[int]:
    """A DebugBreak is a call of our header's, and Slang gives a macro's code no line."""
    lines = enumerate(program.text.splitlines(), 1)
    macros = {n for n, text in lines if re.search("MINUS|TOUCH|DOUBLE|PLUS", text)}
    return {*program.breaks, *(macros if build.language == SLANG else [])}


def entering_steps(trace: dict, program: Program) -> list[tuple[int, list[dict]]]:
    """Those of lines that the model counts, but for the ones that go on after a call."""
    steps, lines = [], {}
    depth = 0
    for step, stack in zip(trace["steps"], stacks_of(trace), strict=True):
        goes_on = step["depth"] < depth and lines.get(step["depth"]) == step["line"]
        depth = step["depth"]
        lines |= {depth - level: frame["line"] for level, frame in enumerate(stack)}
        if not goes_on and step["line"] in program.stops and "shaderbreak" not in step["file"]:
            steps.append((step["line"], stack))
    return steps


def without_leftovers(verdict: Verdict) -> Verdict:
    """A variable that is declared again with no value keeps its last round's, as on the GPU."""
    return Verdict([fault for fault in verdict.faults if " is None, " not in fault], verdict.counts)


def judge_steps(build: Build, trace: dict, program: Program, run: Invocation) -> Verdict:
    steps = entering_steps(trace, program)
    lost = lines_lost(build, program)
    path = [(line, frames) for line, frames in run.path if line not in lost]
    steps = [(line, stack) for line, stack in steps if line not in lost]
    lines, right = [line for line, _ in steps], [line for line, _ in path]
    verdict = Verdict(
        counts=Counter({"lines": len(set(right)), "lines met": len({*lines} & {*right})})
    )
    if not build.is_optimized and lines != right:
        return Verdict([f"the lines are {right}, but {lines} are shown"])
    for line in set(right):
        stacks = [stack for each, stack in steps if each == line]
        visits = [frames for each, frames in path if each == line]
        # An optimizer may have split a line, so that a step starts in the middle of it.
        for stack, frames in zip(stacks, visits, strict=True) if len(stacks) == len(visits) else []:
            try:
                one = (
                    without_leftovers(compare_sample(build, stack, frames)) if frames else Verdict()
                )
            except (TypeError, KeyError, IndexError):
                one = Verdict(["a variable has the type of its namesake"])
            verdict.faults += [f"before line {line}, {fault}" for fault in one.faults[:1]]
            verdict.counts += one.counts
    return verdict


def judge_sets(build: Build, trace: dict, program: Program, run: Invocation) -> Verdict:
    right = Counter(run.assignments)
    known = {re.split(r"[.\[]", name)[0] for _, name, _ in right}
    ever = {(name, value) for _, name, value in right} | run.passed
    shown: Counter = Counter()
    for step in trace["steps"]:
        for each in step["sets"]:
            if not each.get("passed") and re.split(r"[.\[]", each["name"])[0] in known:
                scalars = flatten(trace, each["shape"], each["value"], each["name"])
                shown.update((step["line"], name, value) for name, value in scalars)
    verdict = Verdict(counts=Counter({"sets": right.total(), "sets met": (right & shown).total()}))
    lost = lines_lost(build, program)
    if build.language.passes_references:
        lost |= {
            n for n, text in enumerate(program.text.splitlines(), 1) if re.search(r"f\d\(", text)
        }
    for line, name, value in right - shown if not build.is_optimized else []:
        if line not in lost:
            verdict.faults.append(f"line {line} is not shown to set {name} to {value}")
    lines = {line for line, _, _ in right}
    for line, name, value in shown - right:
        # Some compilers store a whole vector for one component, and an optimizer any whole.
        is_old = (name, value) in ever or value is None
        if line in lines and (not is_old or (build.language.is_glsl and not build.is_optimized)):
            verdict.faults.append(f"line {line} is shown to set {name} to {value}")
    return verdict


def judge_chain(
    build: Build, text: list[str], trace: dict, run: Invocation, origin: Origin, answer: dict
) -> Verdict:
    passed = {v["id"] for step in trace["steps"] for v in step["sets"] if v.get("passed")}
    lines = {line for line, _, _ in run.assignments}
    chain = [link for link in answer["chain"] if link["id"] not in passed]
    data = [
        link
        for link in chain
        if link["through"] == "data" and link["role"] == "set" and link["line"] in lines
    ]
    shown, right = {link["line"] for link in data}, {line for line, _ in origin.assigned}
    verdict = Verdict(counts=Counter({"links": len(right), "links met": len(right & shown)}))
    if not any(link["role"] == "input" and "data" not in link["name"] for link in chain):
        verdict.faults.append("it does not reach the invocation's id")
    if build.language.is_glsl and not build.is_optimized:
        # The compiler folds a constant into its uses.
        if shown - right or any("const " not in text[line - 1] for line in right - shown):
            verdict.faults.append(f"it comes from lines {sorted(right)}, not {sorted(shown)}")
        if not origin.tests <= {link["line"] for link in chain if link["role"] == "branch"}:
            verdict.faults.append(f"it lacks a branch of lines {sorted(origin.tests)}")
    # Equal values may have been merged, and a branch may have become a selection.
    values = {value for _, value in (origin | run.tested).assigned} | {
        value for _, value in run.passed
    }
    for link in (link for link in data if link["name"] != "k"):  # the model has no such counter
        if not isinstance(link["value"], list | dict | None) and link["value"] not in values:
            verdict.faults.append(f"{link['name']} of line {link['line']} has no part in it")
    return Verdict([f"why {answer['why']}: {fault}" for fault in verdict.faults], verdict.counts)


def judge(build: Build, trace: dict, program: Program, answers: dict[int, dict]) -> Verdict:
    run = program.run(set(program.stops))[TRACED]
    verdicts = [judge_steps(build, trace, program, run), judge_sets(build, trace, program, run)]
    for word, origin in enumerate(run.origins_of(run.results)):
        if origin.assigned and answers.get(word, {}).get("value") != run.results[word]:
            verdicts.append(Verdict([f"--why lacks the value of word {word}"]))
        elif origin.assigned:
            verdicts.append(
                judge_chain(build, program.text.splitlines(), trace, run, origin, answers[word])
            )
    return Verdict(
        [f for each in verdicts for f in each.faults], sum((v.counts for v in verdicts), Counter())
    )


def ask_why(workshop: Workshop) -> dict[str, dict[int, dict]]:
    """By shader and word."""
    answers: dict[str, dict[int, dict]] = defaultdict(dict)
    for word in range(RESULT_WORDS):
        name = f"data[{TRACED * RESULT_WORDS + word}]"
        try:
            printed = workshop.start(
                "bin/shaderbreak", "trace", "--json", "--why", name, "log.jsonl"
            )
        except RuntimeError as error:
            if "no trace has a value" not in str(error):
                raise
            continue
        for answer in map(json.loads, printed.splitlines()):
            answers[answer["shader"]][word] = answer
    return answers


def try_batch(
    workshop: Workshop, seeds: list[int], language: Language, counts: dict[str, Counter]
) -> set[int]:
    builds = compilers_builds(language)
    programs = {seed: generate(seed, seed % 2 == 1, language) for seed in seeds}
    for seed, program in programs.items():
        workshop.compile(f"p{seed}", program.text, builds, COMMAND_LINE)
    wrong = set()
    for build in builds:
        modules = [module_of(f"p{seed}", build) for seed in seeds]
        results, events = workshop.run(modules, [], f"global_id.x == {TRACED}")
        traces = [event for event in events if event["event"] == "trace"]
        answers = ask_why(workshop)
        for (seed, program), trace, result in zip(programs.items(), traces, results, strict=True):
            verdict = judge(build, trace, program, answers[trace["shader"]])
            if result != [word for run in program.run(set()) for word in run.results]:
                verdict.faults.append("the shader's results are not the model's")
            counts[build.name] += verdict.counts
            for fault in verdict.faults[:2]:
                print(f"WRONG: p{seed}, {build.name}, {fault}", flush=True)
                wrong.add(seed)
    return wrong


def main() -> int:
    options, wrong = read_options(__doc__), set()
    counts: dict[str, Counter] = defaultdict(Counter)
    for workshop, seeds in batches(options):
        wrong |= try_batch(workshop, seeds, LANGUAGES[options.language], counts)
    shares = {"lines met": "lines", "sets met": "sets", "links met": "links", "shown": "set"}
    for build, sums in counts.items():
        row = [
            f"{part} {sums[part] / max(sums[whole], 1):.0%} of {sums[whole]}"
            for part, whole in shares.items()
        ]
        print(f"{build:13}" + ", ".join(row))
    print(f"{len(wrong)} of {len(options.seeds)} programs had something wrong")
    # Showing nothing would be never wrong.
    return int(bool(wrong) or any(sums["sets met"] < sums["sets"] / 10 for sums in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
