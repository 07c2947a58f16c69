"""Writes the manual page from the program's own help.

usage: generate_man_page.py SPVMORPH OUTPUT
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

ENDING = """.SH EXIT STATUS
0 when done, also when a hunt has findings; 1 on failure; 2 on bad usage; 3 from
.B run
when the interpreter meets undefined behaviour.
.SH SEE ALSO
The manual is in share/doc/spvmorph/docs, under the prefix that spvmorph is installed in.
.PP
.BR spirv\\-val (1),
.BR spirv\\-opt (1)
"""


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def ask(program: str, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], text=True)


def describe(program: str, command: str) -> Iterator[str]:
    usage, summary, *options = ask(program, command, "--help").split("\n\n")
    yield from (".SS " + escape(usage.removeprefix("usage: ")), escape(summary.strip()))
    for line in "".join(options).splitlines():
        if not line.startswith("  -"):
            yield escape(line.strip())
            continue
        spelling = re.match(r"  ((?:-., )?\S+(?: [A-Z][^ ]*| \S+\|\S+)?) *(.*)", line)
        assert spelling
        yield from (".TP", ".B " + escape(spelling[1]))
        if spelling[2]:
            yield escape(spelling[2])


def main() -> None:
    program, output = sys.argv[1:]
    overview = ask(program, "--help")
    version = ask(program, "--version").split()[1]
    lines = [
        f'.TH SPVMORPH 1 "" "spvmorph {version}"',
        ".SH NAME",
        "spvmorph \\- find bugs in SPIR-V compilers, and reduce each to a small reproducer",
        ".SH SYNOPSIS",
        ".B spvmorph",
        "COMMAND [ARGUMENT...]",
        ".SH COMMANDS",
    ]
    for command in re.findall(r"(?m)^  (\w+) ", overview):
        lines += describe(program, command)
    Path(output).write_text("\n".join([*lines, ENDING]), encoding="utf-8")


if __name__ == "__main__":
    main()
