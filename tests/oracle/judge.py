"""Compares what the log says of one program with what the model did."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

from builds import Build
from model import Frame, Invocation, Program, Scalar, Variable

BREAKPOINTS = 3  # of one program
# What the layer says of a breakpoint whose count it cannot vouch for.
INEXACT = "may differ from the source's"


@dataclass
class Stop:
    line: int
    text: str | None = None  # of a breakpoint
    operand: tuple[Variable, int] | None = None  # the component that must be odd

    def holds(self, frame: Frame) -> bool:
        if not self.operand:
            return True
        variable, component = self.operand
        return (frame.values[variable][component] or 0) % 2 == 1


def choose_stops(program: Program, file: str, seed: int) -> list[Stop]:
    dice = random.Random(seed)
    stops = [Stop(line) for line in program.breaks]
    for line in dice.sample(sorted(set(program.stops) - set(program.breaks)), BREAKPOINTS):
        stop = Stop(line, f"{file}:{line}")
        operands = [
            (variable, index)
            for variable in program.stops[line]
            for index, component in enumerate(variable.type.components)
            if component.kind == "u" and not variable.is_global
        ]
        if operands and dice.random() < 0.4:
            variable, index = stop.operand = dice.choice(operands)
            stop.text += f" if {variable.name}{variable.type.components[index].access} % 2 == 1"
        stops.append(stop)
    return stops


def part_of(value: object, path: tuple[int | str, ...]) -> Scalar | None:
    for key in path:
        value = value[key] if value is not None else None
    return value


@dataclass
class Verdict:
    faults: list[str] = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)


def count_reads(text: str, stack: list[dict], frame: Frame) -> Counter:
    """How many of the local variables that the line reads are shown, in the parts that it reads."""
    counts: Counter = Counter()
    text = re.sub(r"^[^=(]*[^=!<>+*] = ", "", text)
    shown = {local["name"]: local["value"] for local in stack[0]["locals"]}
    for variable, values in frame.values.items():
        accesses = re.findall(rf"\b{variable.name}\b((?:\.\w+|\[\d\])*)(?! = )", text)
        parts = [
            part
            for part, value in zip(variable.type.components, values, strict=True)
            if value is not None and part.access.startswith(tuple(accesses))
        ]
        if parts and not variable.is_global:
            counts["read"] += 1
            counts["read, shown"] += all(
                part_of(shown.get(variable.name), p.path) is not None for p in parts
            )
    return counts


def compare_variable(build: Build, local: dict, variable: Variable, frame: Frame) -> Verdict:
    verdict = Verdict()
    for index, component in enumerate(variable.type.components):
        right = frame.values[variable][index]
        shown, place = part_of(local["value"], component.path), variable.name + component.access
        earlier = [held[index] for held in frame.earlier.get(variable, []) if held]
        if right is None and shown is not None and shown in earlier and build.is_optimized:
            # An unrolled loop no longer says where a variable begins again.
            verdict.counts["left over"] += 1
        elif shown is not None and (
            shown != right or isinstance(shown, bool) != (component.kind == "b")
        ):
            verdict.faults.append(f"{place} is {right}, but {shown} is shown")
        elif shown is None and not local.get("unavailable"):
            verdict.faults.append(f"{place} has no value and no reason")
        elif shown is None and right is not None and not build.is_optimized:
            # The flags that tell whether a variable is set do not follow a reference.
            if not (build.language.passes_references and "may not have" in local["unavailable"]):
                verdict.faults.append(f"{place} is set, but {local['unavailable']}")
        elif right is not None and not variable.is_global:
            last = part_of(local.get("last_known"), component.path)
            verdict.counts["shown"] += shown is not None
            verdict.counts["last known"] += shown is None and last is not None
    return verdict


def compare_frame(build: Build, shown: dict, truth: Frame) -> Verdict:
    verdict = Verdict()
    listed: dict[str, list[dict]] = {}
    for local in shown["locals"]:
        # Namesakes that cannot be told apart have their lines after their names.
        listed.setdefault(
            local["name"] if build.has_blocks else local["name"].split()[0], []
        ).append(local)
    for variable, values in truth.values.items():
        count = 0 if variable.is_global else sum(value is not None for value in values)
        verdict.counts["set"] += count
        namesakes = listed.pop(variable.name, [])
        if len(namesakes) > 1:
            namesakes = [each for each in namesakes if each["type"] == variable.type.name]
        if namesakes:
            tries = [compare_variable(build, local, variable, truth) for local in namesakes]
            best = min(tries, key=lambda one: len(one.faults))
            verdict.faults += best.faults
            verdict.counts += best.counts
        elif count and not build.is_optimized:
            verdict.faults.append(f"{variable.name} is not listed")
    for name in build.language.own_variables:
        listed.pop(name, None)
    # With neither blocks nor text, nothing says where a scope ends.
    for name, (local, *_) in listed.items():
        if local["value"] is not None and (build.has_blocks or build.has_text):
            verdict.faults.append(f"{name} is not in scope")
    return verdict


def compare_sample(build: Build, stack: list[dict], truth: list[Frame]) -> Verdict:
    shown = [(frame["function"], frame["line"]) for frame in stack]
    right = [(frame.function, frame.line) for frame in truth]
    if shown != right:
        return Verdict([f"the stack is {right}, but {shown} is shown"] * 100)
    verdict = Verdict()
    for frame, right_frame in zip(stack, truth, strict=True):
        one = compare_frame(build, frame, right_frame)
        verdict.faults += [f"in {right_frame.function}, {fault}" for fault in one.faults]
        verdict.counts += one.counts
    return verdict


def compare_visits(build: Build, stacks: list, visits: list[list[Frame]]) -> Verdict:
    """Each sample of an invocation must be a visit of its own, so last round's value is wrong."""
    table = [[compare_sample(build, stack, visit) for visit in visits] for stack in stacks]
    owners: dict[int, int] = {}

    def place(sample: int, tried: set[int]) -> bool:
        for visit, verdict in enumerate(table[sample]):
            if not verdict.faults and visit not in tried:
                tried.add(visit)
                if visit not in owners or place(owners[visit], tried):
                    owners[visit] = sample
                    return True
        return False

    for sample, row in enumerate(table):
        if not place(sample, set()):
            free = [each.faults for visit, each in enumerate(row) if visit not in owners]
            return Verdict(min(free, key=len, default=["a sample has no visit"])[:1])
    return Verdict(counts=sum((table[s][v].counts for v, s in owners.items()), Counter()))


def judge_stop(build: Build, program: Program, stop: Stop, events: list[dict]) -> Verdict:
    notes = [e for e in events if e["event"] == "breakpoint" and e["breakpoint"] == stop.text]
    hits = [e for e in events if e["event"] == "hit" and e.get("breakpoint") == stop.text]
    hits = [hit for hit in hits if stop.text or hit["line"] == stop.line]
    line = next((note["line"] for note in notes if note["watched"]), stop.line)
    is_exact = not any(INEXACT in note["message"] for note in notes)
    is_refused = any(not note["watched"] for note in notes)
    invocations: list[Invocation] = program.run({line})
    # Code that is not optimized refuses only a line that never runs, or a variable that is unset.
    if notes and not build.is_optimized and build.has_blocks and line == stop.line:
        if any(stop.holds(visit[0]) for each in invocations for visit in each.visits):
            return Verdict([notes[0]["message"]])
    # Where a breakpoint has moved to, its condition may name another variable.
    is_known = line in program.stops and (
        not stop.operand or stop.operand[0] in program.stops[line]
    )
    if is_refused or not is_known:
        return Verdict(counts=Counter({"refused" if is_refused else "not judged": 1}))

    verdict = Verdict(counts=Counter({"stops": 1, "inexact": int(not is_exact)}))
    samples = [sample for hit in hits for sample in hit["samples"]]
    right = 0
    for invocation in invocations:
        visits = [visit for visit in invocation.visits if stop.holds(visit[0])]
        stacks = [s["stack"] for s in samples if s["invocation"]["global_id"][0] == invocation.id]
        one = compare_visits(build, stacks, visits)
        verdict.faults += [f"in invocation {invocation.id}, {fault}" for fault in one.faults]
        verdict.counts += one.counts + Counter(samples=len(stacks))
        if stacks and visits:
            verdict.counts += count_reads(
                program.text.splitlines()[line - 1], stacks[0], visits[0][0]
            )
        right += len(visits)
    count = sum(hit["count"] for hit in hits)
    verdict.counts["short"] += count < right
    if is_exact and count != right:
        verdict.faults.insert(0, f"the count is {right}, but {count} is shown")
    return verdict
