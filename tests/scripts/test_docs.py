"""The manual stays short, and every link, anchor and path that it names exists."""

import re
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = "base cli cmake docs editors layer manifest os report scripts shaders spirv tests"
# It starts with one of those folders, and so is neither a user's nor in a build tree.
PATH = re.compile(rf"(?<![\w./$-])(?:{FOLDERS.replace(' ', '|')})/[\w./*-]*")
BLOCK = re.compile(r"^ *```.*?^ *```$", re.M | re.S)
CODE = re.compile(r"`[^`]*`")
README = ROOT / "README.md"
MANUAL = [README, *(ROOT / "docs").rglob("*.md")]


def words_of(page: Path) -> int:
    """As `wc -w` counts them."""
    return len(page.read_bytes().split())


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def missing_in(page: Path, root: Path) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    prose = BLOCK.sub("", text)
    for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", CODE.sub("", prose)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link
    for path in PATH.findall(" ".join(BLOCK.findall(text) + CODE.findall(prose))):
        if not any(root.glob(path.rstrip("./"))):
            yield path


class Docs(unittest.TestCase):
    def test_the_manual_names_nothing_that_is_missing(self) -> None:
        pages = [*MANUAL, *(ROOT / "tests").rglob("*.md")]
        missing = [
            f"{page.relative_to(ROOT)}: {name}" for page in pages for name in missing_in(page, ROOT)
        ]
        self.assertFalse(missing, "\n" + "\n".join(missing))

    def test_the_manual_is_short(self) -> None:
        self.assertLess(len(README.read_bytes().splitlines()), 100)
        self.assertLessEqual(sum(map(words_of, MANUAL)), 18000)
        guides = {page.name: words_of(page) for page in ROOT.glob("docs/guides/*.md")}
        self.assertLessEqual(max(guides.values()), 800, guides)

    def test_the_readme_leads_to_every_page(self) -> None:
        linked = re.findall(r"\]\(([^)#]*)", README.read_text(encoding="utf-8"))
        self.assertFalse(set(MANUAL) - {README} - {ROOT / name for name in linked})

    def test_it_finds_what_is_missing_and_no_more(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            page = Path(name, "docs/a.md")
            page.parent.mkdir()
            page.write_text(
                "# The `ctl` command\n"
                "[a](a.md#the-ctl-command) [b](#the-ctl-command) `docs/a.md` `build/docs/x`\n"
                "[c](b.md) [d](a.md#comment) `docs/b.md`\n"
                "```sh\n# comment\nsh scripts/gone.sh\n```\n"
            )
            self.assertCountEqual(
                missing_in(page, Path(name)),
                ["b.md", "a.md#comment", "docs/b.md", "scripts/gone.sh"],
            )


if __name__ == "__main__":
    unittest.main()
