"""Check the product's includes: in the order of the folders, with no cycle, and portable."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include those before it. docs/architecture.md says what each is for.
SPIRV = (
    "ir debuginfo check analysis variables expr abi catch trace coverage sites replay emit "
    "sanitize passes"
)
LAYER = (
    "common settings output device shaders contexts variants commands hits queue pipelines debugger"
)
CLI = "common trace report report/page run doctor dap/streams dap"
FOLDERS = [
    "base",
    "os",
    "os/windows",
    *(f"spirv/{name}" for name in SPIRV.split()),
    "report",
    *(f"layer/{name}" for name in LAYER.split()),
    "layer",
    *(f"cli/{name}" for name in CLI.split()),
    "cli",
]
# What a part may not include, though it comes before it.
SHUNNED = {"spirv": "os", "report": "os", "cli": "layer"}
MAX_SOURCES = 15
# All that may be included with <> outside os/: ISO C without its threads and signals, and the
# libraries that are built in.
PORTABLE = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|setjmp|string|time"
    r"|std(align|arg|atomic|bool|def|int|io|lib)"
    r"|vulkan/\w+|spirv/[\w/.]+|json(_\w+)?|uthash|utlist|xxhash)\.h"
)
COMPILER = Path("base/compiler.h")
# What Clang accepts even as MSVC, so that tests/platforms/windows/msvc.sh cannot see it.
BEYOND_MSVC = (
    r"\b(?:__(?:attribute__|typeof__|builtin_\w+|atomic_\w+|sync_\w+|asm\w*|extension__|int128\w*)"
    r"|max_align_t|_Complex|_Float16)|\[static \w+\]"
)


def faults_of_include(source: Path, target: Path) -> Iterator[str]:
    folder, other = source.parent.as_posix(), target.parent.as_posix()
    if other not in FOLDERS:
        yield f"{source}: {target} is in none of the product's folders"
    elif FOLDERS.index(other) > FOLDERS.index(folder):
        yield f"{source}: includes {target}, but {other}/ comes after {folder}/"
    elif SHUNNED.get(source.parts[0]) == target.parts[0]:
        yield f"{source}: includes {target}, but {source.parts[0]}/ does without that part"


def faults_of_platform(source: Path, text: str) -> Iterator[str]:
    for name in re.findall(r"^#\s*include <(.*)>", text, re.M):
        if source.parts[0] != "os" and not PORTABLE.fullmatch(name):
            yield f"{source}: includes <{name}>, but only os/ may depend on the system"
    if source.parts[0] != "os":
        for word in re.findall(
            r"\b(?:_WIN32|__linux__|__ANDROID__|strn?dup|aligned_alloc)\b", text
        ):
            yield f"{source}: uses {word}, but only os/ may depend on the system"
    if source != COMPILER:
        for word in re.findall(BEYOND_MSVC, text):
            yield f"{source}: {word} belongs in {COMPILER}"


def faults(root: Path) -> Iterator[str]:
    # A source and its header count as one, so that a cycle through a source is found too.
    uses: dict[Path, set[Path]] = {}
    for top in sorted({folder.split("/")[0] for folder in FOLDERS}):
        for path in sorted((root / top).rglob("*.[ch]")):
            source = path.relative_to(root)
            if source.parent.as_posix() not in FOLDERS:
                yield f"{source}: its folder has no place in {Path(__file__).name}"
                continue
            text = path.read_text(encoding="utf-8")
            yield from faults_of_platform(source, text)
            targets = [Path(name) for name in re.findall(r'^#\s*include "(.*)"', text, re.M)]
            targets = [target for target in targets if target.parts[0] != "generated"]
            for target in targets:
                yield from faults_of_include(source, target)
            unit = source.with_suffix("")
            uses.setdefault(unit, set()).update({each.with_suffix("") for each in targets} - {unit})
    for folder in FOLDERS:
        if len(list((root / folder).glob("*.c"))) > MAX_SOURCES:
            yield f"{folder}/ has more than {MAX_SOURCES} sources: divide it by job"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "an include cycle: " + " -> ".join(str(unit) for unit in reversed(error.args[1]))


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1])))
    sys.exit("\n".join(found) or None)
