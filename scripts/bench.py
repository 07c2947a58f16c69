"""Measures generation and replay, and prints each ratio. See docs/benchmarks.md.

usage: bench.py BUILD

Ratios are to the spirv-fuzz that SPIRV_FUZZ names, and to its recorded times in the unit U, which
need ../shared and Debian 12's spirv-val.
"""

import csv
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import (SHARED, can_measure_unit, copy_references, count_entries,
                       count_instructions, measure_unit, run_measured)

PEER_ENTRIES_PER_UNIT = 1860
PEER_INSTRUCTIONS_PER_ENTRY = 1.14
PEER_REPLAY_UNITS = 17.6
PEER_VARIANTS = 409  # in kind-mix.tsv
PEER_SEEDS = 20  # as in its recorded run; fewer mostly miss its long tail
PEER_TIME_LIMIT = 20
STEPS = 740
VARIANTS_PER_SHADER = 400
TIMED_VARIANTS = 10000
MODES: dict[str, list[str]] = {"classic": ["--classic"], "all": []}


@dataclass
class Cost:
    entries: int = 0
    instructions: int = 0
    cpu_seconds: float = 0.0

    @property
    def rate(self) -> float:
        return self.entries / self.cpu_seconds

    @property
    def instruction_rate(self) -> float:
        return self.instructions / self.cpu_seconds


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder, self.out = build, folder, folder / "out"
        self.shaders = folder / "references"
        self.shaders.mkdir()
        self.references = copy_references(self.shaders)
        self.donors = folder / "donors.txt"
        self.donors.write_text("".join(f"{shader}\n" for shader in self.references))

    def fuzz(self, shader: Path, *options: object) -> list[str]:
        shutil.rmtree(self.out, ignore_errors=True)
        words = (self.build / "spvmorph", "fuzz", shader, "--donors", self.donors)
        return [str(word) for word in words + ("--out-dir", self.out) + options]

    def batch(self, shader: Path, seed: int, steps: int, mode: str, cost: Cost) -> None:
        count = VARIANTS_PER_SHADER * STEPS // steps
        command = self.fuzz(
            shader, "--count", count, "--steps", steps, "--seed", seed, *MODES[mode])
        ok, seconds, _ = run_measured(command, time_limit=600)
        if not ok:
            sys.exit(f"spvmorph fuzz failed on {shader.name}")
        # Python would take longer to count them all than they took to make.
        sample = sorted(self.out.glob("*.spv"))[:: max(count // 100, 1)]
        entries = sum(count_entries(path.with_suffix(".transformations")) for path in sample)
        added = sum(map(count_instructions, sample)) - len(sample) * count_instructions(shader)
        cost.entries += entries * count // len(sample)
        cost.instructions += added * count // len(sample)
        cost.cpu_seconds += seconds

    def enlarged(self, shader: Path) -> Path:
        """A variant with at least ten times the instructions."""
        large, size = self.folder / "large.spv", count_instructions(shader)
        for steps in range(4 * size, 20 * size, size // 2):
            subprocess.run(self.fuzz(shader, "--steps", steps, "--seed", 0, "--classic"),
                           check=True)
            if count_instructions(self.out / "0.spv") >= 10 * size:
                break
        shutil.copy(self.out / "0.spv", large)
        shutil.copy(shader.with_suffix(".facts"), large.with_suffix(".facts"))
        return large

    def peer_batch(self, peer: str, shader: Path, first_seed: int, cost: Cost) -> None:
        """Runs that crash or pass the time limit are left out, which favours the peer."""
        out = self.folder / "peer.spv"
        for seed in range(first_seed, first_seed + PEER_SEEDS):
            ok, seconds, _ = run_measured(
                [peer, str(shader), "-o", str(out), f"--donors={self.donors}", f"--seed={seed}"],
                PEER_TIME_LIMIT)
            if ok:
                cost.entries += count_entries(out.with_suffix(".transformations"))
                cost.instructions += count_instructions(out) - count_instructions(shader)
                cost.cpu_seconds += seconds

    def replay_seconds(self, program: object) -> float:
        recordings = SHARED / "recordings"
        with open(recordings / "index.tsv", encoding="utf-8") as index:
            commands = [
                [program, recordings / row["input"], "-o", self.folder / "replayed.spv",
                 f"--replay={recordings / row['recording']}.transformations"]
                for row in csv.DictReader(index, delimiter="\t")
                if row["recording"].startswith("runs/")
            ]
        return sum(wall_seconds(list(map(str, command))) for command in commands)

    def scaling(self) -> float:
        def seconds(jobs: int) -> float:
            return wall_seconds(self.fuzz(self.references[0], "--count", 3000, "--steps", STEPS,
                                          "--seed", 0, "-j", jobs))

        return statistics.median(seconds(1) / seconds(2) for _ in range(3))

    def peak_megabytes(self, count: int) -> float:
        """GNU time is small, so it adds nothing to what its child is charged with."""
        command = self.fuzz(max(self.references, key=count_instructions), "--count", count,
                            "--steps", STEPS, "--seed", 0)
        done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
        return int(done.stderr.split()[-1]) * 1024 / 1e6

    def single_variants(self, mode: str) -> Any:
        return json.loads(subprocess.check_output(list(map(str, [
            self.build / "tests/bench_variants", mode, TIMED_VARIANTS, STEPS, self.shaders]))))


def wall_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def row(work: str, figure: str) -> None:
    print(f"| {work} | {figure} |", flush=True)


def measure_rates(bench: Bench, peer: str | None) -> None:
    costs: dict[str, Cost] = defaultdict(Cost)
    units = []
    # Taking turns spreads any change in the machine's load over all the figures.
    for number, shader in enumerate(bench.references):
        print(f"[{number + 1}/{len(bench.references)}] {shader.name}", file=sys.stderr)
        if number % 4 == 0 and can_measure_unit():
            units.append(measure_unit())
        large, seed = bench.enlarged(shader), 1000 * number
        for mode in MODES:
            bench.batch(shader, seed, STEPS, mode, costs[mode])
            bench.batch(shader, seed, 10 * STEPS, mode, costs[f"{mode} steps"])
            bench.batch(large, seed, STEPS, mode, costs[f"{mode} input"])
        if peer:
            bench.peer_batch(peer, shader, seed, costs["peer"])

    def against(rate: float, instruction_rate: float) -> str:
        return (f"{costs['classic'].rate / rate:.0f} × in entries, "
                f"{costs['classic'].instruction_rate / instruction_rate:.0f} × in instructions")

    print("| Work | Figure |\n|-|-|")
    for name in [*MODES] + ["peer"] * bool(peer):
        row(f"{name}: entries, and instructions added, per CPU second",
            f"{costs[name].rate:,.0f} and {costs[name].instruction_rate:,.0f}")
    if peer:
        row("classic, against spirv-fuzz here",
            against(costs["peer"].rate, costs["peer"].instruction_rate))
    if units:
        rate = PEER_ENTRIES_PER_UNIT / statistics.median(units)
        row(f"classic, against spirv-fuzz as recorded (U {min(units):.2f} to {max(units):.2f} s)",
            against(rate, rate * PEER_INSTRUCTIONS_PER_ENTRY))
    row("all, against classic",
        f"{costs['all'].rate / costs['classic'].rate:.2f} × in entries, "
        f"{costs['all'].instruction_rate / costs['classic'].instruction_rate:.2f} × in "
        "instructions")
    for mode in MODES:
        for what in "steps", "input":
            row(f"{mode}: time per entry with ten times the {what}",
                f"{costs[mode].rate / costs[f'{mode} {what}'].rate:.2f} ×")


def measure_replay(bench: Bench, peer: str | None) -> None:
    rounds = [(bench.replay_seconds(bench.build / "compat/spirv-fuzz"), measure_unit())
              for _ in range(5)]
    ours = statistics.median(seconds for seconds, _ in rounds)
    ratio = statistics.median(PEER_REPLAY_UNITS * unit / seconds for seconds, unit in rounds)
    row(f"replay of the 60 runs ({ours:.2f} s), against spirv-fuzz as recorded", f"{ratio:.1f} ×")
    if peer:
        row("the same, against spirv-fuzz here", f"{bench.replay_seconds(peer) / ours:.1f} ×")


def print_mix(mixes: dict[str, dict[str, list[int]]]) -> None:
    """Each kind's share of the entries, and of the variants."""
    theirs = {}
    if (SHARED / "kind-mix.tsv").exists():
        lines = map(str.split, (SHARED / "kind-mix.tsv").read_text().splitlines()[1:])
        theirs = {kind: [int(entries), int(variants)] for kind, entries, variants in lines}
    columns = [(mix, TIMED_VARIANTS) for mix in mixes.values()] + [(theirs, PEER_VARIANTS)]
    print(f"\n{'of entries, of variants':48}", *(f"{name:>15}" for name in [*mixes, "spirv-fuzz"]))
    for kind in mixes["all"]:
        print(f"{kind:48}", *(
            f"{mix[kind][0] / sum(entries for entries, _ in mix.values()):8.2%}"
            f"{mix[kind][1] / variants:7.0%}" for mix, variants in columns if kind in mix))
    for name, mix in mixes.items():
        top = max(mix, key=lambda kind: mix[kind][0])
        print(f"{name}: {top} has {mix[top][0] / (TIMED_VARIANTS * STEPS):.1%} of the entries")
        shares = [(mix[kind][1] / TIMED_VARIANTS / (variants / PEER_VARIANTS), kind)
                  for kind, (_, variants) in theirs.items() if variants]
        if shares:
            print(f"{name}: {min(shares)[1]} is in {min(shares)[0]:.2f} × as large a share of "
                  "variants as in spirv-fuzz, and no kind in less")


def main(build: str) -> None:
    peer = os.environ.get("SPIRV_FUZZ")
    if peer and not shutil.which(peer):
        sys.exit(f"SPIRV_FUZZ: {peer}: no such program")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(build), Path(folder))
        measure_rates(bench, peer)
        if can_measure_unit():
            measure_replay(bench, peer)
        singles = {mode: bench.single_variants(mode) for mode in MODES}
        for mode, times in singles.items():
            row(f"{mode}: the slowest of {TIMED_VARIANTS:,} variants, against the median",
                f"{times['slowest'] / times['median']:.1f} ×")
        row("`-j 2` against `-j 1`", f"{bench.scaling():.2f} ×")
        row("peak memory of 100 variants, and of 10,000",
            f"{bench.peak_megabytes(100):.1f} and {bench.peak_megabytes(10000):.1f} MB")
        print_mix({mode: times["mix"] for mode, times in singles.items()})


if __name__ == "__main__":
    main(sys.argv[1])
