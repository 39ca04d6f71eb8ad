"""Builds a shader in each of the oracle's ways, and runs the modules under the layer."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "shaders"
SAMPLES = 128


@dataclass(frozen=True)
class Build:
    name: str
    optimizer: str | None = None
    is_reassembled: bool = False
    has_blocks: bool = True
    has_text: bool = True


PLAIN = Build("plain")
FAST, SMALL = Build("-O", "-O"), Build("-Os", "-Os")
ROUND_TRIP = Build("-O, dis, as", "-O", is_reassembled=True)
NO_BLOCKS = Build("no blocks", is_reassembled=True, has_blocks=False)
BARE = Build("nor text", is_reassembled=True, has_blocks=False, has_text=False)
BUILDS = [PLAIN, FAST, SMALL, ROUND_TRIP, NO_BLOCKS, BARE]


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


def module_of(name: str, build: Build) -> str:
    return f"{name}.{BUILDS.index(build)}.spv"


class Workshop:
    """`tree` is the project's build folder. All files go to `folder`."""

    def __init__(self, tree: Path, driver: str, folder: Path, validates: bool) -> None:
        self.tree, self.driver, self.folder, self.validates = tree, driver, folder, validates

    def start(self, program: str, *arguments: str, **options: object) -> str:
        command = [self.tree / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        if done.returncode:
            raise RuntimeError(f"{program} {arguments}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
        return done.stdout

    def compile(self, name: str, text: str, builds: list[Build], flags: list[str]) -> None:
        (self.folder / f"{name}.comp").write_text(text)
        plain = module_of(name, PLAIN)
        flags = ["-V", "-gVS", f"-I{HEADERS}", *flags]
        self.start("tools/bin/glslang", *flags, f"{name}.comp", "-o", plain)
        made = {None: plain}
        for build in builds:
            module = module_of(name, build)
            if build.optimizer not in made:
                made[build.optimizer] = module
                self.start("tools/bin/spirv-opt", build.optimizer, plain, "-o", module)
            if build.is_reassembled:
                listing = self.start("tools/bin/spirv-dis", "--no-indent", made[build.optimizer])
                options = ["--target-env", "spv1.0", "-o", module]
                self.start("tools/bin/spirv-as", *options, input=edit(build, listing))

    def run(self, modules: list[str], breakpoints: list[str]) -> tuple[list[list[int]], list[dict]]:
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
        }
        printed = self.start("bin/oracle-runner", *modules, env=environment)
        results = [[int(word) for word in line.split()] for line in printed.splitlines()]
        return results, [json.loads(line) for line in log.read_text().splitlines()]
