"""The modules that DXC compiled from our HLSL, for machines that have no DXC.

With `dxc` on the path, this script compiles them again: python3 tests/compilers/dxc.py
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHADERS = HERE.parents[1] / "shaders"
FIXTURES = HERE / "dxc"
SOURCES = [*HERE.glob("*.hlsl"), *SHADERS.glob("*.hlsl")]
RICH = "-fspv-debug=vulkan-with-source"
STAGES = {
    "header": "-T cs_6_0 header.hlsl",
    "features": "-T cs_6_0 features.hlsl",
    "vertex": "-T vs_6_0 -E vertex -fspv-entrypoint-name=main surface.hlsl",
    "pixel": "-T ps_6_0 -E pixel -fspv-entrypoint-name=main surface.hlsl",
}
LEVELS = {"Od": f"-Od {RICH}", "O3": f"-O3 {RICH}", "Od-Zi": "-Od -Zi", "O3-Zi": "-O3 -Zi"}
COMMANDS = {
    f"{name}.{level}.spv": f"dxc -spirv {flags} {stage}"
    for name, stage in STAGES.items()
    for level, flags in LEVELS.items()
} | {
    "header.2018.spv": f"dxc -spirv -HV 2018 -Vd {RICH} {STAGES['header']}",
    "features.disabled.spv": f"dxc -spirv -DSHADERBREAK_DISABLE {RICH} {STAGES['features']}",
    "particles.spv": f"dxc -spirv -T cs_6_0 {RICH} particles.hlsl",
}


def compile_all(folder: Path) -> None:
    """Beside copies of the sources, since DXC writes its command line into a module."""
    with tempfile.TemporaryDirectory() as scratch:
        for source in SOURCES:
            shutil.copy(source, scratch)
        for module, command in COMMANDS.items():
            subprocess.run([*command.split(), "-Fo", module], cwd=scratch, check=True)
            shutil.copy(Path(scratch, module), folder)


if __name__ == "__main__":
    compile_all(FIXTURES)
    version = subprocess.run(["dxc", "--version"], capture_output=True, text=True, check=True)
    lines = [f"{command} -Fo {module}\n" for module, command in COMMANDS.items()]
    (FIXTURES / "commands.txt").write_text("".join([f"# {version.stdout.strip()}\n", *lines]))
