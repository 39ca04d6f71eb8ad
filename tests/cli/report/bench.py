"""Times `shaderbreak report` on 1,000 logs with a million events, and a large page in Chromium.

usage: bench.py SHADERBREAK
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from big_farm import write_farm
from events import device, end, event, hit, shader

LOGS, EVENTS, DEVICES, SHADERS, SITES, SHADERS_OF_RUN = 1000, 1000, 50, 200, 5, 40
MAX_SECONDS, MAX_MEGABYTES = 10, 200
PAGE_SITES, MAX_PAGE_SECONDS = 2000, 2
# Appended to the page. It gives the time since the browser asked for it, once it is laid out.
PROBE = """<script>
document.body.getBoundingClientRect();
const rows = document.querySelectorAll('#matrix tbody tr').length;
document.documentElement.textContent = `${rows} rows after ${performance.now()} ms`;
</script>"""


def site_keys(number: int) -> dict[str, object]:
    names = {"shader": f"{number:016x}", "file": f"shaders/pass{number}.frag", "entry": "main"}
    handles = {"pipeline": f"pass {number}", "pipeline_handle": "0x55d0c0ffee00", "word": 812}
    return {**names, **handles, "shader_object": False, "best_effort": False}


def full_hit(number: int, line: int) -> str:
    variables = [
        {"name": "normal", "type": "vec3", "value": [0.57735026, -0.57735026, random.random()]},
        {"name": "light", "type": "float", "value": -random.random()},
    ]
    frame = {"function": "shade", "file": f"shaders/pass{number}.frag", "line": line}
    samples = [
        {
            "invocation": {"frag_coord": [random.randrange(1920) + 0.5, row + 0.5, 0.25, 1]},
            "stack": [{**frame, "locals": variables}, {**frame, "function": "main", "locals": []}],
        }
        for row in random.sample(range(1080), random.randint(1, 4))
    ]
    command = {"candidates": 1, "index": 12, "labels": ["frame", "lighting"], "buffer": "main"}
    source = "    DebugAssert(light >= 0.0);"
    excerpt = {"excerpt": f"{source}\n" * 7, "excerpt_line": 1}
    return hit(
        line, **site_keys(number), source=source, **excerpt, command=command, samples=samples
    )


def write_logs(folder: Path) -> int:
    random.seed(1)
    lines = range(1, SITES + 1)
    shaders = [shader(*lines, **site_keys(number)) for number in range(SHADERS)]
    # Of five events, four are hits and one is a printed line.
    work = [
        [full_hit(number, line) for line in lines[1:]]
        + [event("printf", text="light = 0.25", line=9, **site_keys(number))]
        for number in range(SHADERS)
    ]
    size = 0
    for log in range(LOGS):
        used = random.sample(range(SHADERS), SHADERS_OF_RUN)
        events = [device(f"GPU {log % DEVICES}"), *(shaders[number] for number in used)]
        events += random.choices([e for n in used for e in work[n]], k=EVENTS - len(events) - 1)
        size += (folder / f"{log}.jsonl").write_text("".join(events) + end())
    return size


def seconds_to_open(page: Path) -> float:
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1920,1080"]
    options += [f"--user-data-dir={page.parent}/profile"] + ["--no-sandbox"] * (os.geteuid() == 0)
    said = subprocess.run(["chromium", *options, page.as_uri()], capture_output=True, text=True)
    return float(re.search(r"[1-9]\d* rows after ([\d.]+) ms", said.stdout)[1]) / 1000


def time_page(name: str, sites: int, all_fire: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        logs, page = Path(folder, "logs"), Path(folder, "page.html")
        write_farm(logs, sites, all_fire=all_fire)
        text = subprocess.check_output([sys.argv[1], "report", "--format", "html", logs])
        page.write_bytes(text + PROBE.encode())
        seconds = statistics.median(seconds_to_open(page) for _ in range(5))
    print(
        f"page of {sites} sites, {name}: {len(text) / 1e6:.1f} MB, opens in {seconds:.2f} s",
        flush=True,
    )
    return seconds


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        size = write_logs(Path(folder))
        print(f"{LOGS} logs, {LOGS * EVENTS} events, {size / 1e6:.0f} MB", flush=True)
        for name in ["text", "html", "junit", "sarif"]:
            command = [sys.argv[1], "report", "--format", name, "-o", f"{folder}/out", folder]
            start = time.monotonic()
            _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
            wall = time.monotonic() - start
            seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
            missed |= status != 0 or seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES
            print(
                f"{name:6} {seconds:.1f} s CPU, {wall:.1f} s wall, {megabytes:.0f} MB", flush=True
            )
    # These come last, since a child's peak memory starts at its parent's.
    time_page("three in ten fire", 10, False)
    for name, all_fire in ("three in ten fire", False), ("all fire on all 50 devices", True):
        missed |= time_page(name, PAGE_SITES, all_fire) > MAX_PAGE_SECONDS
    if missed:
        print(f"A report failed, or took over {MAX_SECONDS} s or {MAX_MEGABYTES} MB,")
        print(f"or a page took over {MAX_PAGE_SECONDS} s to open.")
    return missed


if __name__ == "__main__":
    sys.exit(main())
