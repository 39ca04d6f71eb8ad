"""Random expressions, each as GLSL and as a function of the model."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from model import Invocation, Origin, Scalar, Type, Variable

MASK = 0xFFFFFFFF


@dataclass
class Expression:
    text: str
    value: Callable[[Invocation], list[Scalar]]
    reads: tuple[Variable, ...] = ()
    origins: Callable[[Invocation], list[Origin]] = lambda _: [Origin()] * 3


def constant(text: str, value: Scalar) -> Expression:
    return Expression(text, lambda _: [value])


def combine(form: str, function: Callable[..., Scalar], *parts: Expression) -> Expression:
    return Expression(
        form.format(*(part.text for part in parts)),
        lambda run: [function(*(part.value(run)[0] for part in parts))],
        sum((part.reads for part in parts), ()),
        lambda run: [reduce(or_, (part.origins(run)[0] for part in parts))],
    )


def construct(form: str, parts: list[Expression]) -> Expression:
    return Expression(
        form.format(*(part.text for part in parts)),
        lambda run: [part.value(run)[0] for part in parts],
        sum((part.reads for part in parts), ()),
        lambda run: [part.origins(run)[0] for part in parts],
    )


def read(variable: Variable, components: list[int], access: str) -> Expression:
    return Expression(
        variable.name + access,
        lambda run: [run[variable][i] for i in components],
        (variable,),
        lambda run: [run.origins_of(run[variable])[i] for i in components],
    )


ID = Expression(
    "gl_GlobalInvocationID.x", lambda run: [run.id], (), lambda _: [Origin(has_id=True)]
)


class Expressions:
    def __init__(self, dice: random.Random, visible: Callable[[], list[Variable]]) -> None:
        self.dice = dice
        self.visible = visible
        self.earlier: dict[Type, list[Expression]] = {}

    def readable(self) -> list[Variable]:
        return [variable for variable in self.visible() if variable.is_readable]

    def term(self) -> Expression:
        """A uint."""
        if not self.readable() or self.dice.random() < 0.3:
            return ID
        variable = self.dice.choice(self.readable())
        index, component = self.dice.choice(list(enumerate(variable.type.components)))
        part = read(variable, [index], component.access)
        if component.kind == "f":
            return combine("uint({} * 4.0)", lambda real: int(real * 4), part)
        return part if component.kind == "u" else combine("uint({})", lambda n: int(n) & MASK, part)

    def number(self) -> Expression:
        """A uint below 1,021."""
        factor = self.dice.randrange(1, 999)
        if self.dice.random() < 0.2:
            return constant(f"{factor}u", factor)
        return combine(
            f"(({{}} * {factor}u + {{}}) % 1021u)",
            lambda a, b: ((a * factor + b) & MASK) % 1021,
            self.term(),
            self.term(),
        )

    def test(self) -> Expression:
        """Never constant: a line whose test has no code is reached only with what it guards."""
        return combine("(({} + {}) % 3u != 0u)", lambda a, b: (a + b) % 3 != 0, self.number(), ID)

    def scalar(self, kind: str) -> Expression:
        """Floats are small multiples of a quarter, which no compiler can round."""
        if kind == "f":
            return combine("(0.25 * float({}))", lambda n: n / 4, self.number())
        if kind == "i":
            return combine("(int({}) - 500)", lambda n: n - 500, self.number())
        return self.test() if kind == "b" else self.number()

    def value(self, type: Type) -> Expression:
        """Copies and repeats are what an optimizer merges."""
        readable = self.readable()
        same = [variable for variable in readable if variable.type == type]
        again = [e for e in self.earlier.get(type, []) if all(v in readable for v in e.reads)]
        chance = self.dice.random()
        if again and chance < 0.25:
            return self.dice.choice(again)
        if same and chance < 0.45:
            result = read(self.dice.choice(same), list(range(len(type.components))), "")
        else:
            parts = [self.scalar(component.kind) for component in type.components]
            result = construct(type.constructor, parts)
        self.earlier.setdefault(type, []).append(result)
        return result
