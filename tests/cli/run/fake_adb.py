#!/usr/bin/env python3
"""Stands in for adb, and for the tools of a phone, which is the folder $PHONE. Commands go through
a real shell. The application is the command in the file `program`, under the desktop's layer."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

PHONE = Path(os.environ["PHONE"])
PACKAGE = "com.example.game"
PREFIX = "debug.vulkan.shaderbreak."


def on_phone(word: str) -> str:
    return f"{PHONE}/tmp/{Path(word).name}" if word.startswith("/data/local/tmp/") else word


def adb(verb: str, *words: str) -> int:
    if (PHONE / "unplugged").exists():
        sys.exit("adb: no devices/emulators found")
    if verb == "push":
        shutil.copy(words[0], on_phone(words[1]))
    if verb != "shell":
        return 0
    environment = os.environ | {"PATH": f"{PHONE}/bin:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", " ".join(words)], env=environment, check=False).returncode


def keep(folder: str, name: str, value: str | None) -> None:
    (PHONE / folder / name).unlink(missing_ok=True)
    if value:
        (PHONE / folder / name).write_text(value)


def read(folder: str, name: str, otherwise: str) -> str:
    path = PHONE / folder / name
    return path.read_text() if path.exists() else otherwise


def launch() -> None:
    environment = dict(os.environ)
    wanted = {
        "enable_gpu_debug_layers": "1",
        "gpu_debug_app": PACKAGE,
        "gpu_debug_layers": "VK_LAYER_NSDI_shaderbreak",
    }
    for name in [name for name in environment if name.startswith("VK_SHADERBREAK_")]:
        del environment[name]
    if (PHONE / "home/libVkLayer_shaderbreak.so").exists() and all(
        read("global", name, "") == value for name, value in wanted.items()
    ):
        environment |= {"XDG_DATA_DIRS": os.environ["PHONE_LAYERS"]}
        environment |= {"VK_INSTANCE_LAYERS": wanted["gpu_debug_layers"]}
    for path in (PHONE / "properties").glob(f"{PREFIX}*"):
        environment[f"VK_SHADERBREAK_{path.name.removeprefix(PREFIX).upper()}"] = path.read_text()
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    process = subprocess.Popen(
        ["sh", PHONE / "program"], env=environment, start_new_session=True, **quiet
    )
    keep(".", "pid", str(process.pid))


def running_pid() -> int:
    pid = int(read(".", "pid", "0"))
    try:
        return pid if Path(f"/proc/{pid}/cmdline").read_bytes() else 0
    except OSError:
        return 0


def main(tool: str, *words: str) -> int:
    if tool == "adb":
        return adb(*words)
    if tool == "run-as":
        if words[0] != PACKAGE:
            sys.exit(f"run-as: package not debuggable: {words[0]}")
        return subprocess.run(
            list(map(on_phone, words[1:])), cwd=PHONE / "home", check=False
        ).returncode
    if tool == "rm":
        Path(on_phone(words[1])).unlink(missing_ok=True)
    elif tool == "settings" and words[0] == "get":
        print(read("global", words[2], "null"))
    elif tool == "settings":
        keep("global", words[2], words[3] if words[0] == "put" else None)
    elif tool == "getprop":
        print(read("properties", words[0], ""))
    elif tool == "setprop":
        keep("properties", *words)
    elif tool == "monkey":
        launch()
    elif tool == "am" and running_pid():
        os.killpg(running_pid(), signal.SIGKILL)
    elif tool == "pidof":
        print(running_pid() or "", end="")
        return int(not running_pid())
    return 0


sys.exit(main(Path(sys.argv[0]).name, *sys.argv[1:]))
