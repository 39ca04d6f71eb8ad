"""Writes the logs of a made-up farm to FOLDER/old and FOLDER/new. usage: big_farm.py FOLDER SITES

Of each ten sites, the first fires on every device, the second on one vendor's, and the third on
one device. That one is new in each second ten. Site 0 has a very long path.
"""

import random
import sys
from pathlib import Path

from events import device, end, hit, shader

DEVICES, SITES_OF_FILE, SAMPLES = 50, 10, 4
VENDORS = [0x10DE, 0x1002, 0x8086, 0x5143, 0x13B5]


def path_of(file: int) -> str:
    folders = "engine/renderer/deferred/" * 8 if file == 0 else ""
    return f"{folders}shaders/pass{file}.frag"


def fires(site: int, gpu: int, is_new: bool) -> bool:
    file, place = divmod(site, SITES_OF_FILE)
    if place == 1:
        return gpu % len(VENDORS) == file % len(VENDORS)
    return place == 0 or (place == 2 and gpu == file % DEVICES and (is_new or file % 2 == 0))


def full_hit(site: int) -> str:
    file, place = divmod(site, SITES_OF_FILE)
    line, path = 10 * place + 10, path_of(file)
    samples = []
    for _ in range(SAMPLES):
        variables = [
            {"name": "normal", "value": [0.57735026, -0.57735026, round(random.random(), 6)]},
            {"name": "light", "value": random.choice([-0.5, -0.5, -0.5, "NaN"])},
            {"name": "material", "value": {"roughness": 0.25, "metal": 1}},
        ]
        stack = [
            {"function": "shade", "file": path, "line": line, "locals": variables},
            {"function": "main", "file": path, "line": 200, "locals": variables[:1]},
        ]
        pixel = [random.randrange(1920) + 0.5, random.randrange(1080) + 0.5, 0.25, 1]
        samples.append({"invocation": {"frag_coord": pixel}, "stack": stack})
    source = "    DebugAssert(light >= 0.0);"
    around = "    light += dot(normal, to_lamp) * material.roughness;\n" * 3
    code = {"source": source, "excerpt": f"{around}{source}\n{around}", "excerpt_line": line - 3}
    count = random.choice([1, 12, 480, 2073600])
    return hit(line, shader=f"{file:016x}", file=path, count=count, samples=samples, **code)


def write_farm(folder: Path, sites: int, is_new: bool = True, all_fire: bool = False) -> None:
    random.seed(1)
    folder.mkdir(parents=True)
    lines = range(10, 10 * SITES_OF_FILE + 1, 10)
    files = range(sites // SITES_OF_FILE)
    shaders = [shader(*lines, file=path_of(file), shader=f"{file:016x}") for file in files]
    for gpu in range(DEVICES):
        start = device(f"Made-up GPU {gpu:02}", vendor_id=VENDORS[gpu % len(VENDORS)])
        hits = [full_hit(site) for site in range(sites) if all_fire or fires(site, gpu, is_new)]
        (folder / f"{gpu}.jsonl").write_text("".join([start, *shaders, *hits, end()]))


if __name__ == "__main__":
    for name in ("old", "new"):
        write_farm(Path(sys.argv[1], name), int(sys.argv[2]), is_new=name == "new")
