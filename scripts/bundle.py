"""Packs a finished build into the hardware bundle that docs/hardware.md describes."""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
LIMIT = 50_000_000
CXX_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")
GLIBC = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread)\.so")
CONDA_PACKAGES = (
    "libvulkan-loader",
    "vulkan-validation-layers",
    "spirv-tools",
    "glslang",
    "libstdcxx",
    "libgcc",
)
DEBIAN_PACKAGES = ("libcmocka0", "libvulkan-volk-dev")


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def copy(source: Path, target: Path, *ignored: str) -> None:
    """Links are followed, so the copy stands alone."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(*ignored))
    else:
        shutil.copy(source, target)


def binaries_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def libraries_of(program: Path) -> dict[str, Path]:
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", output_of("ldd", program), re.MULTILINE)
    return {name: Path(path) for name, path in found if not GLIBC.match(name)}


def copy_programs(build: Path, sdk: Path, programs: list[str], tree: Path) -> None:
    parts = ["lib", "share/shaderbreak", "share/vulkan/implicit_layer.d", "shaders", "tools/loader"]
    parts += [f"tests/layers/{name}" for name in ("new", "counted", "below")]
    parts += [f"bin/{program}" for program in programs] + ["source/shaders", "source/tests"]
    for part in parts:
        copy(build / part, tree / part, *CXX_RUNTIME, "*.[ch]", "*.py", "__pycache__")

    for tool in (build / "tools/bin").iterdir():
        if tool.name in programs:
            continue
        copy(tool, tree / "tools/bin" / tool.name)
        for name, path in libraries_of(tool.resolve()).items():
            if name not in CXX_RUNTIME:
                copy(path, tree / "tools/lib" / name)
    (tree / "tools/bin/shaderbreak").symlink_to("../../bin/shaderbreak")
    cmocka = "libcmocka.so.0"
    copy(libraries_of(build / "bin" / programs[0])[cmocka], tree / "tests/layers/runtime" / cmocka)
    # On no search path: a machine's own may be newer, and its driver may need that.
    for name in CXX_RUNTIME:
        copy(sdk / "lib" / name, tree / "tools/c++" / name)


def copy_licences(sdk: Path, folder: Path) -> list[str]:
    """Returns a line for each package."""
    for name in ("LICENSE", "NOTICE"):
        copy(SOURCE / name, folder / "shaderbreak" / name)
    lines = []
    for name in CONDA_PACKAGES:
        (record,) = (sdk / "conda-meta").glob(f"{name}-[0-9]*.json")
        package = json.loads(record.read_text())
        lines.append(f"{record.stem}, from conda-forge: {package['license']}")
        if package["license"].startswith("GPL"):
            copy(sdk / "share/licenses/libstdc++", folder / name)
            copy(Path("/usr/share/common-licenses/GPL-3"), folder / name / "GPL-3")
            continue
        licences = Path(package["extracted_package_dir"]) / "info/licenses"
        if not licences.is_dir():
            sys.exit(f"{licences} has left conda's cache. Remove {sdk} and run ./dev bundle again.")
        copy(licences, folder / name)
    for name in DEBIAN_PACKAGES:
        copy(Path("/usr/share/doc", name, "copyright"), folder / name / "copyright")
        version = output_of("dpkg-query", "--show", "--showformat=${Version}", name)
        lines.append(f"{name} {version}, from Debian")
    return lines


def newest_glibc(binaries: list[Path]) -> str:
    needs = output_of("objdump", "--private-headers", *binaries)
    return f"2.{max(int(minor) for minor in re.findall(r'GLIBC_2[.]([0-9]+)', needs))}"


def revision() -> str:
    command = ["git", "-C", str(SOURCE), "describe", "--always", "--dirty"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"


def fill(tree: Path, build: Path, sdk: Path, programs: list[str]) -> str:
    """Returns what the bundle needs of a machine."""
    copy_programs(build, sdk, programs, tree)
    binaries = [path for path in binaries_in(tree) if not path.is_symlink()]
    output_of("strip", "--strip-debug", *binaries)
    for path in binaries + list(tree.rglob("*.json")):
        # After a space, it is only a command line in the debug info of the doctor's shaders.
        if bytes(build) in path.read_bytes().replace(b" " + bytes(build), b""):
            sys.exit(f"{path.relative_to(tree)} names the build tree: use tests/support/tree.h.")
    copy(SOURCE / "tests/bundle/run.sh", tree / "run")
    copy(SOURCE / "docs/hardware.md", tree / "README.md")
    packages = copy_licences(sdk, tree / "licences")
    (tree / "licences/PACKAGES").write_text("\n".join(packages) + "\n")
    needs = f"{platform.machine()} Linux with glibc {newest_glibc(binaries)} or newer"
    (tree / "VERSION").write_text(f"Bundle: revision {revision()}, for {needs}\n")
    return needs


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("sdk", type=Path)
    parser.add_argument("programs", nargs="+", help="those of BUILD/bin to take, a suite first")
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    archive: Path = options.output
    archive.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "shaderbreak-bundle")
        needs = fill(tree, options.build, options.sdk, options.programs)
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            tar.add(tree, tree.name, filter=anonymous)
    size = archive.stat().st_size
    if size >= LIMIT:
        archive.unlink()
        sys.exit(f"The bundle has {size / 1e6:.1f} MB, and must stay under {LIMIT / 1e6:.0f}.")
    print(f"{archive}: {size / 1e6:.1f} MB, for {needs}")


if __name__ == "__main__":
    main()
