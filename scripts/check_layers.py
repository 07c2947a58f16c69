"""Checks the rules of docs/architecture.md that a compiler cannot.

usage: check_layers.py SOURCE_DIRECTORY
"""

import re
import sys
from pathlib import Path
from typing import Iterator

# Each may use only those before it.
LAYERS = [
    "base",
    "process",
    "tools",
    "ir",
    "analysis",
    "facts",
    "sequence",
    "morph",
    "engine",
    "run",
    "shader",
    "reduce",
    "pipeline",
    "mutate",
    "hunt",
    "api",
    "plugin",
    "cli",
]
# These run inside compilers under test, so they start no programs and link no SPIRV-Tools.
SELF_CONTAINED = LAYERS[LAYERS.index("ir"):LAYERS.index("engine") + 1]

INCLUDE = re.compile(r'#include "(\w+)/')
BAD_MANNERS = re.compile(r"\b(exit|printf|puts|perror)\(|\bstd(out|err)\b *[,)]")


def faults_in(line: str, layer: str) -> Iterator[str]:
    include = INCLUDE.match(line)
    used = include.group(1) if include else layer
    if used not in LAYERS[: LAYERS.index(layer) + 1]:
        yield f"{layer}/ may not use {used}/"
    if layer in SELF_CONTAINED and used in ("process", "tools"):
        yield f"{layer}/ must stay clear of {used}/"
    if layer != "tools" and line.startswith("#include <spirv-tools/"):
        yield "only tools/ calls SPIRV-Tools"
    code = re.sub(r'/\*.*|"(\\.|[^"])*"', "", line)
    if layer not in ("cli", "plugin") and BAD_MANNERS.search(code):
        yield "only cli/ and plugin/ print or exit"


def check(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]*")):
        layer = path.relative_to(source).parts[0]
        if layer not in LAYERS:
            yield f"{path}: {layer} is not a layer"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for fault in faults_in(line, layer):
                yield f"{path}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]))) or 0)
