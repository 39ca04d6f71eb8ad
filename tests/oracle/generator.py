"""Writes a random compute shader, and the model's statements that mean the same."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import model
from expressions import ID, MASK, Expression, Expressions, combine, constant, construct, read
from languages import Language
from model import UINT, Frame, Invocation, Origin, Program, Statement, Type, Variable

TYPES = [UINT] * 6 + [model.UVEC3] * 2 + [model.INT, model.FLOAT, model.BOOL, model.IVEC2]
TYPES += [model.VEC3, model.MAT2, model.ARRAY, model.PAIR, model.NEST]
MAX_DEPTH = 2
# The embedded source does not have this one.
COMMAND_LINE = ["-DMINUS=--"]
UPDATES: list[tuple[str, Callable[[int], int]]] = [
    ("{} += 5u;", lambda n: n + 5),
    ("{}++;", lambda n: n + 1),
    ("{} PLUS;", lambda n: n + 1),
    ("MINUS {};", lambda n: n - 1),
    ("DOUBLE({});", lambda n: n * 2),
]


@dataclass
class Function:
    name: str
    parameters: list[tuple[str, Variable]]  # with their qualifiers
    body: Statement


def sequence(statements: list[Statement]) -> Statement:
    return lambda run: next(filter(None, (statement(run) for statement in statements)), None)


def assign(
    variable: Variable, components: list[int], value: Expression, index: Expression | None = None
) -> Statement:
    def statement(run: Invocation) -> None:
        scalars, origins = value.value(run), value.origins(run)
        place = index.origins(run)[0] if index else Origin()
        for component, scalar, origin in zip(components, scalars, origins, strict=False):
            run[variable][component] = scalar
            name = variable.name + variable.type.components[component].access
            run.note(run[variable], component, name, origin | place)

    return statement


def assign_whole(variable: Variable, value: Expression) -> Statement:
    return assign(variable, list(range(len(variable.type.components))), value)


def branch(test: Expression, then: Statement, otherwise: Statement = lambda _: None) -> Statement:
    def statement(run: Invocation) -> str | None:
        run.tested |= test.origins(run)[0]
        run.tests.append(run.frames[-1].line)
        run.outcomes.add((run.frames[-1].line, bool(test.value(run)[0])))
        jump = then(run) if test.value(run)[0] else otherwise(run)
        run.tests.pop()
        return jump

    return statement


def at(line: int, *statements: Statement) -> Statement:
    """On a line whose visits are not counted."""

    def move(run: Invocation) -> None:
        run.frames[-1].line = line

    return sequence([move, *statements])


def loop(goes_on: Callable[[Invocation], bool], body: Statement, step: Statement) -> Statement:
    def statement(run: Invocation) -> str | None:
        while goes_on(run):
            jump = body(run)
            if jump in ("break", "return"):
                return jump if jump == "return" else None
            step(run)
        return None

    return statement


class Generator:
    def __init__(self, seed: int, has_breaks: bool, language: Language) -> None:
        self.dice = random.Random(seed)
        self.make = Expressions(self.dice, self.visible)
        self.language = language
        self.lines = list(language.preamble)
        self.g0 = Variable("g0", UINT, is_global=True)
        self.scopes = [[self.g0]]
        self.functions: list[Function] = []
        self.breaks: list[int] = []
        self.stops: dict[int, tuple[Variable, ...]] = {}
        self.has_breaks = has_breaks
        self.names = self.loops = self.calls_left = self.breaks_left = 0
        self.in_main = False

    def visible(self) -> list[Variable]:
        return list({each.name: each for scope in self.scopes for each in scope}.values())

    def writable(self, type: Type | None = None) -> list[Variable]:
        return [v for v in self.visible() if not v.is_constant and type in (None, v.type)]

    def say(self, text: str) -> None:
        self.lines.append("    " * (len(self.scopes) - 1) + self.language.spell(text))

    def line(self, text: str, *statements: Statement) -> Statement:
        """A line that is reached once, before its statements run."""
        self.say(text)
        number, scope = len(self.lines), tuple(self.visible())
        self.stops[number] = scope
        return sequence([lambda run: run.reach(number, scope), *statements])

    def new_variable(self, type: Type, may_hide: bool = False) -> Variable:
        outer = {each.name for scope in self.scopes[:-1] for each in scope}
        outer -= {each.name for each in self.scopes[-1]}
        if may_hide and outer and self.dice.random() < 0.3:
            return Variable(self.dice.choice(sorted(outer)), type)
        self.names += 1
        return Variable(f"v{self.names}", type)

    def declaration(self) -> Statement:
        variable = self.new_variable(self.dice.choice(TYPES), may_hide=True)
        value = self.make.value(variable.type)
        # Outside GLSL a name is in scope in its own initializer.
        if not self.language.is_glsl and variable.name in (each.name for each in value.reads):
            variable = self.new_variable(variable.type)
        variable.is_constant = self.dice.random() < 0.15
        text = f"{'const ' * variable.is_constant}{variable.type.name} {variable.name}"
        result = self.line(f"{text} = {value.text};", assign_whole(variable, value))
        self.scopes[-1].append(variable)
        return result

    def late_declaration(self) -> Statement:
        """Set on some paths, on all by two tests or by a loop, or not at all."""
        variable = self.new_variable(self.dice.choice(TYPES), may_hide=True)
        variable.is_readable = False
        self.say(f"{variable.type.name} {variable.name};")
        self.scopes[-1].append(variable)
        statements: list[Statement] = [lambda run: run.declare(variable)]
        if variable.type == model.ARRAY and self.dice.random() < 0.5:
            self.say(f"for (int k = 0; k < 3; k++) {variable.name}[k] = k;")
            statements.append(
                at(len(self.lines), assign_whole(variable, Expression("", lambda _: [0, 1, 2])))
            )
            variable.is_readable = True
            return sequence(statements)
        test = self.make.test()
        tests = [test, combine("(!{})", lambda truth: not truth, test)][: self.dice.randrange(3)]
        for each in tests:
            value = self.make.value(variable.type)
            text = f"if {each.text} {variable.name} = {value.text};"
            statements.append(self.line(text, branch(each, assign_whole(variable, value))))
        variable.is_readable = len(tests) == 2
        return sequence(statements)

    def assignment(self) -> Statement:
        variable = self.dice.choice(self.writable() or [None])
        if not variable:
            return self.output()
        components, chance = variable.type.components, self.dice.random()
        if variable.type == model.ARRAY and chance < 0.4:
            index, value = self.make.number(), self.make.scalar("i")
            return self.line(
                f"{variable.name}[{index.text} % 3u] = {value.text};",
                lambda run: assign(variable, [index.value(run)[0] % 3], value, index)(run),
            )
        if variable.type == model.UVEC3 and chance < 0.5:
            chosen = self.dice.sample(range(3), 2)
            first, second = self.make.number(), self.make.number()
            access = "." + "".join("xyz"[i] for i in chosen)
            value = construct("uvec2({}, {})", [first, second])
        elif len(components) > 1 and chance < 0.7:
            chosen = [self.dice.randrange(len(components))]
            access, value = (
                components[chosen[0]].access,
                self.make.scalar(components[chosen[0]].kind),
            )
        else:
            chosen, access, value = list(range(len(components))), "", self.make.value(variable.type)
        return self.line(
            f"{variable.name}{access} = {value.text};", assign(variable, chosen, value)
        )

    def update(self) -> Statement:
        variable = self.dice.choice([v for v in self.writable(UINT) if v.is_readable] or [None])
        if not variable:
            return self.declaration()
        form, function = self.dice.choice(UPDATES)
        if variable.name == "v1" and self.dice.random() < 0.5:
            form, function = "TOUCH;", lambda n: n + 3
        value = combine("", lambda n: function(n) & MASK, read(variable, [0], ""))
        return self.line(form.format(variable.name), assign_whole(variable, value))

    def output(self) -> Statement:
        word, value = self.dice.randrange(model.RESULT_WORDS), self.make.number()

        def statement(run: Invocation) -> None:
            run.results[word] += value.value(run)[0]
            origin = run.origins_of(run.results)[word] | value.origins(run)[0] | ID.origins(run)[0]
            run.note(run.results, word, f"data[{run.id * model.RESULT_WORDS + word}]", origin)

        place = f"data[{ID.text} * {model.RESULT_WORDS}u + {word}u]"
        return self.line(f"{place} += {value.text};", statement)

    def debug_break(self) -> Statement:
        if not self.breaks_left:
            return self.output()
        self.breaks_left -= 1
        self.breaks.append(len(self.lines) + 1)
        return self.line("DebugBreak();")

    def block(self, *variables: Variable, ending: str = "}") -> Statement:
        self.scopes.append(list(variables))
        body = self.statements(self.dice.randrange(1, 4))
        self.scopes.pop()
        self.say(ending)
        return body

    def condition(self) -> Statement:
        test = self.make.test()
        head = self.line(f"if {test.text} {{")
        if self.dice.random() < 0.5:
            return sequence([head, branch(test, self.block())])
        then = self.block(ending="} else {")
        if self.dice.random() < 0.7:
            return sequence([head, branch(test, then, self.block())])
        # The test of a constant has no line of its own.
        self.say("if (true) {")
        return sequence([head, branch(test, then, self.block(ending="}}"))])

    def loop_body(self, *variables: Variable) -> Statement:
        self.loops += 1
        body = self.block(*variables)
        self.loops -= 1
        return body

    def for_loop(self) -> Statement:
        counter = self.new_variable(UINT)
        counter.is_constant = True
        is_unrolled = self.dice.random() < 0.4
        end = constant("3u", 3) if is_unrolled else combine("2u + {} % 2u", lambda n: 2 + n % 2, ID)
        name, hint = counter.name, "[[unroll]] " * is_unrolled
        head = self.line(
            f"{hint}for (uint {name} = 0u; {name} < {end.text}; {name}++) {{",
            assign_whole(counter, constant("", 0)),
        )
        step = assign_whole(counter, combine("", lambda n: n + 1, read(counter, [0], "")))
        number = len(self.lines)
        step = at(number, step, lambda run: run.path.append((number, None)))
        body = self.loop_body(counter)
        return sequence([head, loop(lambda run: run[counter] < end.value(run), body, step)])

    def while_loop(self) -> Statement:
        counter = self.new_variable(UINT)
        counter.is_constant = True
        self.scopes[-1].append(counter)
        is_empty = self.dice.random() < 0.4
        name = counter.name
        self.say(f"uint {name} = 0u; while ({name}++ < 1u + {ID.text} % 2u) {{{'}' * is_empty}")
        number = len(self.lines)
        step = at(
            number, assign_whole(counter, combine("", lambda n: n + 1, read(counter, [0], "")))
        )

        def goes_on(run: Invocation) -> bool:
            step(run)
            return run[counter][0] - 1 < 1 + run.id % 2

        body = sequence([]) if is_empty else self.loop_body()
        return at(number, assign_whole(counter, constant("", 0)), loop(goes_on, body, sequence([])))

    def bare_block(self) -> Statement:
        self.say("{")
        return self.block()

    def jump(self) -> Statement:
        kind = self.dice.choice(["return"] + ["break", "continue"] * self.loops)
        test = self.make.test()
        text = "return 1u" if kind == "return" and not self.in_main else kind
        return self.line(f"if {test.text} {text};", branch(test, lambda _: kind))

    def call(self) -> Statement:
        if not self.calls_left:
            return self.assignment()
        self.calls_left -= 1
        callee = self.dice.choice(self.functions)
        before: list[Statement] = []
        arguments: list[Expression] = []
        copied_back: dict[Variable, Variable] = {}
        for qualifier, parameter in callee.parameters:
            if "out" not in qualifier:
                arguments.append(self.make.value(parameter.type))
                continue
            free = [v for v in self.writable(parameter.type) if v.is_readable and not v.is_global]
            free = [v for v in free if v not in copied_back.values()]
            if not free:
                free = [self.new_variable(parameter.type)]
                value = self.make.value(parameter.type)
                text = f"{parameter.type.name} {free[0].name} = {value.text};"
                before.append(self.line(text, assign_whole(free[0], value)))
                self.scopes[-1].append(free[0])
            copied_back[parameter] = self.dice.choice(free)
            arguments.append(
                read(copied_back[parameter], range(len(parameter.type.components)), "")
            )
        result = self.dice.choice(self.writable(UINT) or [None])

        def statement(run: Invocation) -> None:
            pairs = zip(callee.parameters, arguments, strict=True)
            frame = Frame(callee.name, {p: e.value(run) for (q, p), e in pairs if q != "out"})
            for (qualifier, parameter), argument in zip(callee.parameters, arguments, strict=True):
                if qualifier != "out":
                    run.origins_of(frame.values[parameter])[:] = argument.origins(run)
                    pairs = zip(parameter.type.components, frame.values[parameter], strict=True)
                    run.passed |= {(parameter.name + part.access, value) for part, value in pairs}
            if self.language.passes_references:
                frame.values |= {parameter: run[each] for parameter, each in copied_back.items()}
            run.frames.append(frame)
            callee.body(run)
            run.frames.pop()
            for parameter, variable in copied_back.items():
                held = frame.values[parameter]
                origins = list(run.origins_of(held))
                assign_whole(
                    variable, Expression("", lambda _, h=held: h, (), lambda _, o=origins: o)
                )(run)
            for variable, held in frame.values.items():
                run.earlier.setdefault(variable, []).append(list(held))
            if result:
                assign_whole(result, constant("", 1))(run)

        text = f"{callee.name}({', '.join(argument.text for argument in arguments)});"
        text = f"{result.name} = {text}" if result else text
        return sequence([*before, self.line(text, statement)])

    def statements(self, count: int) -> Statement:
        kinds = [self.declaration, self.assignment, self.output, self.update] * 3
        kinds += [self.late_declaration, self.call, self.debug_break, self.assignment] * 2
        kinds += [self.jump]
        if len(self.scopes) - 2 < MAX_DEPTH:
            kinds += [self.condition, self.for_loop] * 2 + [self.while_loop, self.bare_block]
        return sequence([self.dice.choice(kinds)() for _ in range(count)])

    def function(self, name: str) -> None:
        self.in_main = name == "main"
        self.calls_left, self.breaks_left = 2 * bool(self.functions), int(self.has_breaks)
        qualifiers = [] if self.in_main else self.dice.sample(["in", "const in", "inout", "out"], 2)
        parameters = [(each, self.new_variable(self.dice.choice(TYPES))) for each in qualifiers]
        listed = ", ".join(f"{q} {p.type.name} {p.name}" for q, p in parameters)
        self.say(f"{'void' if self.in_main else 'uint'} {name}({listed}) {{")
        self.scopes.append([parameter for _, parameter in parameters])
        body = []
        for qualifier, parameter in parameters:
            parameter.is_constant = qualifier == "const in"
            parameter.is_readable = qualifier != "out"
        for _, parameter in parameters:
            if not parameter.is_readable:
                value = self.make.value(parameter.type)
                text = f"{parameter.name} = {value.text};"
                body.append(self.line(text, assign_whole(parameter, value)))
                parameter.is_readable = True
        body += [self.declaration(), self.statements(4 if self.in_main else 3)]
        if self.in_main:
            self.calls_left = 1
            body += [self.call(), self.debug_break()]
        body += [self.output(), self.output()]
        if not self.in_main:
            self.say("return 1u;")
        self.scopes.pop()
        self.say("}")
        self.functions.append(Function(name, parameters, sequence(body)))


def generate(seed: int, has_breaks: bool, language: Language) -> Program:
    generator = Generator(seed, has_breaks, language)
    for name in ["f0", "f1"][: 1 + generator.dice.randrange(2)] + ["main"]:
        generator.function(name)

    def main(run: Invocation) -> None:
        run[generator.g0][0] = 7
        run.frames.append(Frame("main", {}))
        generator.functions[-1].body(run)

    return Program("\n".join(generator.lines) + "\n", main, generator.breaks, generator.stops)
