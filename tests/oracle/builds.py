"""Builds a shader in each of the oracle's ways, and runs the modules under the layer."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from languages import GLSL, HLSL, SLANG, Language

HEADERS = Path(__file__).resolve().parents[2] / "shaders"
SAMPLES = 128


@dataclass(frozen=True)
class Build:
    name: str
    language: Language = GLSL
    level: str = ""  # the compiler's own
    optimizer: str = ""  # spirv-opt's flag
    is_reassembled: bool = False
    has_blocks: bool = True
    has_text: bool = True

    @property
    def is_optimized(self) -> bool:
        return bool(self.optimizer) or self.level not in ("", "-O0", "-Od")


PLAIN = Build("plain")
FAST, SMALL = Build("-O", optimizer="-O"), Build("-Os", optimizer="-Os")
ROUND_TRIP = Build("-O, dis, as", optimizer="-O", is_reassembled=True)
NO_BLOCKS = Build("no blocks", is_reassembled=True, has_blocks=False)
BARE = Build("nor text", is_reassembled=True, has_blocks=False, has_text=False)
BUILDS = [
    *(PLAIN, FAST, SMALL, ROUND_TRIP, NO_BLOCKS, BARE),
    Build("-O0", SLANG, "-O0"),
    Build("-O0, opt -O", SLANG, "-O0", "-O"),
    Build("-O1", SLANG, "-O1"),
    Build("-O3", SLANG, "-O3"),
    Build("-Od", HLSL, "-Od"),
    Build("-O3", HLSL, "-O3"),
]
# The manual's commands, with -Vd for macros that lengthen a line. The output's name follows each.
COMMANDS = {
    GLSL: "tools/bin/glslang -V -gVS -o",
    SLANG: "slangc -target spirv -g2 -entry main -stage compute -o",
    HLSL: "dxc -spirv -T cs_6_0 -fspv-debug=vulkan-with-source -Vd -Fo",
}


def edit(build: Build, listing: str) -> str:
    """With no blocks every scope is a function, as in Slang's debug info."""
    if not build.has_text:
        listing = re.sub(r"( DebugSource %\w+) %\w+", r"\1", listing)
    if not build.has_blocks:
        blocks = re.findall(r"^(%\w+) = .* DebugLexicalBlock .* (%\w+)$", listing, re.MULTILINE)
        listing = re.sub(r"^.* DebugLexicalBlock .*\n", "", listing, flags=re.MULTILINE)
        for block, parent in reversed(blocks):
            listing = re.sub(rf"{block}\b", parent, listing)
    return listing


def compilers_builds(language: Language) -> list[Build]:
    """Those that come straight from a compiler or an optimizer."""
    return [build for build in BUILDS if build.language == language and not build.is_reassembled]


def module_of(name: str, build: Build) -> str:
    return f"{name}.{BUILDS.index(build)}.spv"


class Workshop:
    """`tree` is the project's build folder. All files go to `folder`."""

    def __init__(self, tree: Path, driver: str, folder: Path, validates: bool) -> None:
        self.tree, self.driver, self.folder, self.validates = tree, driver, folder, validates

    def start(self, program: str, *arguments: str, **options: object) -> str:
        command = [self.tree / program if "/" in program else program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        if done.returncode:
            raise RuntimeError(f"{program} {arguments}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
        return done.stdout

    def compile(self, name: str, text: str, builds: list[Build], flags: list[str]) -> None:
        source = f"{name}.{builds[0].language.suffix}"
        (self.folder / source).write_text(text)
        compiler, *command = COMMANDS[builds[0].language].split()
        made: dict[tuple[str, str], str] = {}
        for build in builds:
            module = module_of(name, build)
            if (build.level, "") not in made:
                made[build.level, ""] = f"{module}.in" if build.optimizer else module
                options = [made[build.level, ""], *build.level.split(), f"-I{HEADERS}", *flags]
                self.start(compiler, *command, *options, source)
            if (build.level, build.optimizer) not in made:
                made[build.level, build.optimizer] = module
                origin = made[build.level, ""]
                self.start("tools/bin/spirv-opt", build.optimizer, origin, "-o", module)
            if build.is_reassembled:
                origin = made[build.level, build.optimizer]
                listing = self.start("tools/bin/spirv-dis", "--no-indent", origin)
                options = ["--target-env", "spv1.0", "-o", module]
                self.start("tools/bin/spirv-as", *options, input=edit(build, listing))

    def run(
        self, modules: list[str], breakpoints: list[str], trace: str = ""
    ) -> tuple[list[list[int]], list[dict]]:
        """Gives the words that each module wrote, and the log."""
        log, layers = self.folder / "log.jsonl", self.tree / "tests/layers"
        log.unlink(missing_ok=True)
        names = ["VK_LAYER_NSDI_shaderbreak"] + ["VK_LAYER_KHRONOS_validation"] * self.validates
        environment = os.environ | {
            "XDG_DATA_DIRS": f"{layers}/new/share:{layers}/below/share",
            "VK_INSTANCE_LAYERS": ":".join(names),
            "VK_DRIVER_FILES": os.environ.get("SHADERBREAK_TEST_DRIVER") or self.driver,
            "MESA_SHADER_CACHE_DISABLE": "true",
            "VK_SHADERBREAK_LOG": str(log),
            "VK_SHADERBREAK_SAMPLES": str(SAMPLES),
            "VK_SHADERBREAK_BREAK_AT": ",".join(breakpoints),
            "VK_SHADERBREAK_TRACE": trace,
        }
        printed = self.start("bin/oracle-runner", *modules, env=environment)
        results = [[int(word) for word in line.split()] for line in printed.splitlines()]
        return results, [json.loads(line) for line in log.read_text().splitlines()]
