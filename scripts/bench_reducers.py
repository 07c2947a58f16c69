"""Measures `reduce` and `shrink` on the faults in ../shared/bugs. See docs/benchmarks.md.

usage: bench_reducers.py SPVMORPH SPIRV_REDUCE

The faults are those of Debian 12's spirv-opt and spirv-cross. spirv-reduce runs beside us;
spirv-fuzz's figures are the recorded ones.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measuring import ROOT, copy_references, count_instructions, run_measured

SHARED = ROOT.parent / "shared"
BUGS = SHARED / "bugs"
LARGE_STEPS = 70000


@dataclass
class Run:
    instructions: int = 0
    calls: int = 0
    seconds: float = 0.0
    own_seconds: float = 0.0

    def add(self, other: "Run") -> None:
        self.instructions += other.instructions
        self.calls += other.calls
        self.seconds += other.seconds
        self.own_seconds += other.own_seconds

    def __str__(self) -> str:
        seconds = f"{self.seconds:6.1f}" if self.seconds else " " * 6
        return f"{self.instructions:6} {self.calls:6} {seconds}"


def measure(command: list[str], row: dict[str, str]) -> Run | None:
    """None if the reducer fails. The test counts its own calls."""
    test = [str(BUGS / "interesting"), row["kind"], row["pattern"]]
    with tempfile.TemporaryDirectory() as folder:
        calls, out = Path(folder, "calls"), Path(folder, "out.spv")
        start = time.perf_counter()
        done = subprocess.run(
            [*command, "-o", str(out), "--", *test],
            cwd=folder,
            env={**os.environ, "CALLS": str(calls)},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            return None
        subprocess.run([*test, out], check=True)
        times = re.search(r"took (\S+) s, (\S+) s of it", done.stderr)
        own = float(times[1]) - float(times[2]) if times else 0.0
        return Run(count_instructions(out), calls.stat().st_size, seconds, own)


def compare(title: str, pairs: list[tuple[str, Run, Run | None]]) -> None:
    print(f"{title:18} ours: size  calls      s   theirs: size  calls      s")
    ours, theirs, everything = Run(), Run(), Run()
    for name, our_run, their_run in pairs:
        print(f"{name:22} {our_run}         {their_run or 'failed'}", flush=True)
        everything.add(our_run)
        if their_run:
            ours.add(our_run)
            theirs.add(their_run)
    print(f"{'where both finish':22} {ours}         {theirs}")
    print(f"our own time for each test: {1e3 * everything.own_seconds / everything.calls:.2f} ms\n")


def measure_large(spvmorph: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        large, out = Path(folder, "large.spv"), Path(folder, "out.spv")
        shaders = Path(folder, "references")
        shaders.mkdir()
        copy_references(shaders)
        fuzz = ["fuzz", str(ROOT / "shaders" / "bitfield_cipher.spv")]
        fuzz += ["--donors", str(shaders), "--seed", "1"]
        subprocess.run(
            [spvmorph, *fuzz, "--all-kinds", "--steps", str(LARGE_STEPS), "-o", str(large)],
            capture_output=True,
            check=True,
        )
        test = ["sh", "-c", 'spirv-dis --raw-id "$0" | grep -q OpBitReverse']
        ok, seconds, peak = run_measured(
            [spvmorph, "reduce", str(large), "-o", str(out), "--", *test], time_limit=1800
        )
        if not ok:
            sys.exit("the large module was not reduced")
        print(
            f"{count_instructions(large):,} instructions to {count_instructions(out)}: "
            f"{seconds:.0f} CPU seconds, peak memory {peak / 1024:.0f} MiB"
        )


def main() -> None:
    spvmorph, peer = str(Path(sys.argv[1]).resolve()), sys.argv[2]
    if not BUGS.is_dir():
        sys.exit("the reducers' benchmark needs ../shared/bugs")
    reduced, shrunk = [], []
    for row in csv.DictReader((BUGS / "index.tsv").read_text().splitlines(), delimiter="\t"):
        bug, original = BUGS / row["bug"], SHARED / "references" / row["input"]
        our_reduce = measure([spvmorph, "reduce", f"{bug}.spv"], row)
        our_shrink = measure([spvmorph, "shrink", str(original), f"{bug}.transformations"], row)
        if not our_reduce or not our_shrink:
            sys.exit(f"spvmorph failed on {row['bug']}")
        our_shrink.instructions -= count_instructions(original)
        reduced.append((row["bug"], our_reduce, measure([peer, f"{bug}.spv"], row)))
        shrunk.append(
            (row["bug"], our_shrink, Run(int(row["shrink_added"]), int(row["shrink_calls"])))
        )
    compare("reduce", reduced)
    compare("shrink (added)", list(shrunk))
    measure_large(spvmorph)


if __name__ == "__main__":
    main()
