"""Write the man page and the Bash completion from what `shaderbreak --help` prints."""

import argparse
import re
import subprocess
from pathlib import Path

COMPLETION = """\
# Bash completion for shaderbreak.
_shaderbreak() {
    local word=${COMP_WORDS[COMP_CWORD]} words= i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} != -- ]] || return 0
    done
    if ((COMP_CWORD == 1)); then
        words="@COMMANDS@ --help --version"
    elif [[ $word == -* ]]; then
        case ${COMP_WORDS[1]} in
@OPTIONS@
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _shaderbreak shaderbreak
"""


def output_of(program: Path, *words: str) -> str:
    return subprocess.run([program, *words], check=True, capture_output=True, text=True).stdout


def roff(text: str) -> str:
    """Each line stays text, whatever it starts with."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    return "\n".join(rf"\&{line}" for line in text.strip("\n").splitlines())


def man_page(version: str, summary: str, helps: dict[str, str]) -> str:
    parts = [f'.TH SHADERBREAK 1 "" "{version}"', ".SH NAME", rf"shaderbreak \- {summary}"]
    parts += [
        ".SH SYNOPSIS",
        ".B shaderbreak",
        r"\fICOMMAND\fR [\fIARGUMENT\fR]...",
        ".SH COMMANDS",
    ]
    for name, text in helps.items():
        usage, purpose, details = text.split("\n", 2)
        parts += [f".SS {name}", roff(usage.removeprefix("Usage: ")), ".PP", roff(purpose)]
        parts += [".PP", ".nf", roff(details), ".fi"]
    parts += [".SH SEE ALSO", "The manual, in share/doc/shaderbreak of the installation."]
    return "\n".join(parts) + "\n"


def completion(helps: dict[str, str]) -> str:
    cases = []
    for name, text in helps.items():
        usage, details = text.split("\n", 1)
        described = re.findall(r"^  (?:-\w, )?(--[a-z-]+)", details, re.MULTILINE)
        options = sorted({"--help", *described, *re.findall(r"--[a-z][a-z-]*", usage)})
        cases.append(f'        {name}) words="{" ".join(options)}" ;;')
    return COMPLETION.replace("@COMMANDS@", " ".join(helps)).replace("@OPTIONS@", "\n".join(cases))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("program", "man_page", "completion"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    overview = output_of(options.program, "--help")
    names = re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE)
    helps = {name: output_of(options.program, name, "--help") for name in names}
    version = output_of(options.program, "--version").strip()
    options.man_page.write_text(man_page(version, overview.splitlines()[1].rstrip("."), helps))
    options.completion.write_text(completion(helps))


if __name__ == "__main__":
    main()
