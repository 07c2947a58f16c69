"""Prints docs/kinds.md, from the table of kinds as the program has it.

usage: generate_kinds_page.py SPVMORPH
"""

import subprocess
import sys

INTRODUCTION = """# The kinds

`./dev format` generates this page from the table that `spvmorph kinds` prints. The fields of each
kind's entries are in [`formats.proto`](../src/sequence/formats.proto); [Variants](variants.md) has
the rest."""

# By their hundreds.
FAMILIES = {
    0: ("spirv-fuzz's", "`--classic` keeps to these. Their numbers and fields are that tool's."),
    10: ("Divergence, and facts from execution",
         "These compute with an invocation's id, its coordinates or a value of the shader's, so "
         "that a back end\ncannot take what is uniform for uniform. They keep barriers, "
         "derivatives and subgroup operations out\nof the control flow that they part. Known "
         "ranges come from [facts](files.md#facts), which a hunt observes."),
    11: ("Loops and switches", "These make valid shapes that front ends seldom or never emit."),
    12: ("Data", "Most send one operand on a detour that gives it back."),
    13: ("Newer SPIR-V", "Most wait for a [feature](variants.md#features)."),
}


def main(spvmorph: str) -> None:
    print(INTRODUCTION)
    family = None
    for line in subprocess.check_output([spvmorph, "kinds"], text=True).splitlines():
        name, number, summary = line.split(maxsplit=2)
        if int(number) // 100 != family:
            family = int(number) // 100
            if family not in FAMILIES:
                sys.exit(f"{name} starts a family, which needs a title in {sys.argv[0]}")
            title, note = FAMILIES[family]
            print(f"\n## {title}\n\n{note}\n\n| Number | Kind | What it does |\n|-|-|-|")
        print(f"| {number} | `{name}` | {summary} |")


if __name__ == "__main__":
    main(sys.argv[1])
