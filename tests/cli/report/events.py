"""Builds log events with the keys that the layer writes."""

from __future__ import annotations

import json


def event(name: str, /, **keys: object) -> str:
    common = {"format": 1, "event": name, "time": "2026-01-01T00:00:00.000Z", "pid": 7, "device": 1}
    return json.dumps(common | keys, separators=(",", ":"), ensure_ascii=False) + "\n"


def device(name: str = "gpu", **keys: object) -> str:
    return event("device", **{"application": "game", "name": name, "driver": "1.0", **keys})


def shader(*lines: int, file: str = "a.frag", **keys: object) -> str:
    sites = [
        {"kind": "break", "function": "main", "file": file, "line": line, "word": line}
        for line in lines
    ]
    return event("shader", **{"shader": "aa", "sites": sites, "watched": True, **keys})


def hit(line: int | None, **keys: object) -> str:
    site = {"kind": "break", "shader": "aa", "stage": "fragment", "function": "main"}
    return event("hit", **{**site, "file": "a.frag", "line": line, "count": 1, **keys})


def end(**keys: object) -> str:
    return event("end", **keys)


def coverage(reached: list[int], missed: list[int], /, **keys: object) -> str:
    names = {"shader": "aa", "stage": "fragment", "entry": "main", "file": "a.frag"}
    lists = {"reached": reached, "missed": missed, "branches": [], "asserts": []}
    return event("coverage", **{**names, **lists, "text": None, "text_hash": None, **keys})


def hostile_log(text: str) -> str:
    """A run with the text in every string that a report shows."""
    local = {"name": text, "type": text, "value": {text: [text]}, "unavailable": text}
    frame = {"function": text, "file": text, "line": 3, "locals": [local]}
    sample = {"invocation": {"frag_coord": [1.5, 2.5], text: 1}, "stack": [frame]}
    names = dict.fromkeys(["shader", "file", "function", "source", "pipeline"], text)
    return (
        device(text, application=text, driver=text)
        + shader(9, file=text, watched=False, reason=text)
        + event("finding", severity="error", rule=text, message=text, file=text, line=1)
        + coverage([1], [], file=text, text=text.replace("\n", ""), text_hash=text)
        + event("setting", message=text)
        + hit(3, **names, command={"labels": [text], "buffer": text}, samples=[sample])
    )
