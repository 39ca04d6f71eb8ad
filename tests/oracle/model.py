"""A shader's meaning, run on the host: the truth that reports are compared with."""

from collections.abc import Callable
from dataclasses import dataclass, field

INVOCATIONS = 8
RESULT_WORDS = 4  # of the buffer, for each invocation

Scalar = int | float | bool


@dataclass(frozen=True)
class Component:
    kind: str  # u, i, f or b
    access: str  # in GLSL
    path: tuple[int | str, ...]  # in the log


@dataclass(frozen=True)
class Type:
    name: str
    constructor: str  # each {} is the next component
    components: tuple[Component, ...]


def scalar_type(name: str) -> Type:
    return Type(name, "{}", (Component(name[0], "", ()),))


def vector_type(name: str, kind: str, count: int) -> Type:
    components = tuple(Component(kind, "." + "xyzw"[i], (i,)) for i in range(count))
    return Type(name, f"{name}({', '.join(['{}'] * count)})", components)


def composite_type(name: str, parts: dict[int | str, Type]) -> Type:
    components = tuple(
        Component(
            component.kind,
            (f"[{key}]" if isinstance(key, int) else f".{key}") + component.access,
            (key, *component.path),
        )
        for key, part in parts.items()
        for component in part.components
    )
    return Type(
        name, f"{name}({', '.join(part.constructor for part in parts.values())})", components
    )


UINT, INT, FLOAT, BOOL = (scalar_type(name) for name in ("uint", "int", "float", "bool"))
UVEC3, IVEC2 = vector_type("uvec3", "u", 3), vector_type("ivec2", "i", 2)
VEC3 = vector_type("vec3", "f", 3)
MAT2 = composite_type("mat2", dict.fromkeys(range(2), vector_type("vec2", "f", 2)))
ARRAY = composite_type("int[3]", dict.fromkeys(range(3), INT))
PAIR = composite_type("Pair", {"a": FLOAT, "b": IVEC2})
NEST = composite_type(
    "Nest", {"p": PAIR, "n": composite_type("uint[2]", {0: UINT, 1: UINT}), "ok": BOOL}
)


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    is_constant: bool = False
    is_global: bool = False
    is_readable: bool = True  # every path has set all of it


Values = dict[Variable, list[Scalar | None]]  # None is a component that has not been set


@dataclass
class Frame:
    function: str
    values: Values
    line: int = 0
    scope: tuple[Variable, ...] = ()
    earlier: dict[Variable, list[list[Scalar | None]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin:
    """What a scalar was made from, however long ago."""

    assigned: frozenset[tuple[int, Scalar]] = frozenset()  # by line and value
    tests: frozenset[int] = frozenset()  # the lines of the `if`s around those
    has_id: bool = False

    def __or__(self, other: "Origin") -> "Origin":
        return Origin(
            self.assigned | other.assigned, self.tests | other.tests, self.has_id or other.has_id
        )


@dataclass
class Invocation:
    id: int
    watched: set[int]
    globals: Values = field(default_factory=dict)
    earlier: dict[Variable, list] = field(default_factory=dict)  # the values that each ended with
    frames: list[Frame] = field(default_factory=list)
    results: list[int] = field(default_factory=lambda: [0] * RESULT_WORDS)
    visits: list[list[Frame]] = field(default_factory=list)  # of watched lines; innermost first
    # For traces. The path has each line that is reached, with None for a loop's test after a round.
    path: list[tuple[int, list[Frame] | None]] = field(default_factory=list)
    assignments: list[tuple[int, str, Scalar]] = field(default_factory=list)  # such as "v1.x"
    passed: set[tuple[str, Scalar]] = field(default_factory=set)  # the parameters' first values
    origins: dict[int, tuple[list, list[Origin]]] = field(default_factory=dict)  # by the list's id
    tests: list[int] = field(default_factory=list)  # of the `if`s that it is in
    outcomes: set[tuple[int, bool]] = field(default_factory=set)  # of each `if`, by its line
    tested: Origin = Origin()  # by all tests so far

    def origins_of(self, values: list) -> list[Origin]:
        return self.origins.setdefault(id(values), (values, [Origin()] * len(values)))[1]

    def note(self, values: list, index: int, name: str, origin: Origin) -> None:
        """After an assignment to one of the values."""
        line = self.frames[-1].line
        own = Origin(frozenset({(line, values[index])}), frozenset(self.tests))
        self.origins_of(values)[index] = origin | own
        self.assignments.append((line, name, values[index]))

    def __getitem__(self, variable: Variable) -> list[Scalar | None]:
        values = self.globals if variable.is_global else self.frames[-1].values
        return values.setdefault(variable, [None] * len(variable.type.components))

    def declare(self, variable: Variable) -> None:
        held = self.frames[-1].values.pop(variable, [])
        self.earlier.setdefault(variable, []).append(held)

    def reach(self, line: int, scope: tuple[Variable, ...]) -> None:
        self.frames[-1].line, self.frames[-1].scope = line, scope
        if line in self.watched:
            self.visits.append([self.copy_of(frame) for frame in reversed(self.frames)])
            self.path.append((line, self.visits[-1]))

    def copy_of(self, frame: Frame) -> Frame:
        held = self.globals | frame.values
        values = {
            each: list(held.get(each, [None] * len(each.type.components))) for each in frame.scope
        }
        return Frame(frame.function, values, frame.line, frame.scope, self.earlier)


# A statement gives "break", "continue" or "return" if it jumps.
Statement = Callable[[Invocation], str | None]


@dataclass
class Program:
    text: str
    main: Statement
    breaks: list[int]  # the lines that are a DebugBreak
    stops: dict[int, tuple[Variable, ...]]  # the lines whose visits are known, and their scopes

    def run(self, watched: set[int]) -> list[Invocation]:
        invocations = [Invocation(number, watched) for number in range(INVOCATIONS)]
        for invocation in invocations:
            self.main(invocation)
        return invocations
