"""Measures how fast `spvmorph fuzz --count` generates entries. See docs/benchmarks.md.

usage: bench.py SPVMORPH

The ratio is to the spirv-fuzz that SPIRV_FUZZ names or, without one, to its recorded rate in the
unit U, which needs ../shared and Debian 12's spirv-val.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UNIT_MODULES = ROOT.parent / "shared" / "recordings" / "runs"
UNIT_VALIDATOR = Path("/usr/bin/spirv-val")
PEER_ENTRIES_PER_UNIT = 1860
PEER_INSTRUCTIONS_PER_ENTRY = 1.14
PEER_SEEDS = 5
PEER_TIME_LIMIT = 20
STEPS = 740
VARIANTS_PER_SHADER = 200


@dataclass
class Cost:
    entries: int = 0
    instructions: int = 0
    cpu_seconds: float = 0.0
    peak_kib: int = 0

    @property
    def rate(self) -> float:
        return self.entries / self.cpu_seconds

    @property
    def instruction_rate(self) -> float:
        return self.instructions / self.cpu_seconds


def run_measured(command: list[str], time_limit: float) -> tuple[bool, float, int]:
    """Whether it succeeded, its user and system time, and its peak memory in KiB."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        timer = threading.Timer(time_limit, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        timer.cancel()
    return status == 0, usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def count_instructions(module: Path) -> int:
    words = memoryview(module.read_bytes()).cast("I")
    at, count = 5, 0
    while at < len(words):
        at, count = at + (words[at] >> 16), count + 1
    return count


def count_entries(sequence: Path) -> int:
    """Each entry is a tag byte, its length as a varint, and that many bytes."""
    data = sequence.read_bytes()
    at, count = 0, 0
    while at < len(data):
        length, shift = 0, 0
        while shift == 0 or data[at] & 0x80:
            at += 1
            length, shift = length | (data[at] & 0x7F) << shift, shift + 7
        at, count = at + 1 + length, count + 1
    return count


def copy_references(folder: Path) -> list[Path]:
    """The 24 built-in shaders that expected.tsv names, each with its facts."""
    references = []
    for line in (ROOT / "shaders" / "expected.tsv").read_text().splitlines():
        for ending in ".spv", ".ssa.spv":
            shader = ROOT / "shaders" / (line.split()[0] + ending)
            references.append(Path(shutil.copy(shader, folder)))
            shutil.copy(ROOT / "shaders" / "params.facts", references[-1].with_suffix(".facts"))
    return references


def measure_batch(
    spvmorph: str, shader: Path, seed: int, donors: Path, steps: int, cost: Cost
) -> None:
    count = VARIANTS_PER_SHADER * STEPS // steps
    with tempfile.TemporaryDirectory() as out:
        options = ["--count", str(count), "--steps", str(steps), "--seed", str(seed)]
        options += ["--classic", "--donors", str(donors)]
        ok, seconds, peak = run_measured(
            [spvmorph, "fuzz", str(shader), *options, "--out-dir", out], time_limit=600
        )
        if not ok:
            sys.exit(f"spvmorph fuzz failed on {shader.name}")
        cost.entries += sum(map(count_entries, Path(out).glob("*.transformations")))
        cost.instructions += sum(map(count_instructions, Path(out).glob("*.spv")))
    cost.instructions -= count * count_instructions(shader)
    cost.cpu_seconds += seconds
    cost.peak_kib = max(cost.peak_kib, peak)


def measure_peer(peer: str, shader: Path, first_seed: int, donors: Path, cost: Cost) -> None:
    """Runs that crash or pass the time limit are left out, which favours the peer."""
    out = donors.with_name("peer-variant.spv")
    for seed in range(first_seed, first_seed + PEER_SEEDS):
        command = [peer, str(shader), "-o", str(out), f"--donors={donors}", f"--seed={seed}"]
        ok, seconds, _ = run_measured(command, PEER_TIME_LIMIT)
        if ok:
            cost.entries += count_entries(out.with_suffix(".transformations"))
            cost.instructions += count_instructions(out) - count_instructions(shader)
            cost.cpu_seconds += seconds


def can_measure_unit() -> bool:
    if not (UNIT_MODULES.is_dir() and UNIT_VALIDATOR.exists()):
        return False
    version = subprocess.run([UNIT_VALIDATOR, "--version"], capture_output=True, check=False)
    return b"v2023.1" in version.stdout


def measure_unit() -> float:
    start = time.perf_counter()
    for module in sorted(UNIT_MODULES.glob("*.spv")):
        subprocess.run([UNIT_VALIDATOR, module], check=True)
    return time.perf_counter() - start


def report(short: Cost, long: Cost, peer: Cost, units: list[float]) -> None:
    for steps, cost in ((STEPS, short), (10 * STEPS, long)):
        print(
            f"{steps:5} steps: {cost.rate:9,.0f} entries and "
            f"{cost.instruction_rate:,.0f} added instructions per CPU second; "
            f"peak memory {cost.peak_kib / 1024:.1f} MiB"
        )
    print(f"time per entry at {10 * STEPS} steps: {short.rate / long.rate:.2f} x that at {STEPS}")
    if units:
        unit = statistics.median(units)
        peer_rate = PEER_ENTRIES_PER_UNIT / unit
        print(
            f"U = {unit:.2f} s ({min(units):.2f} to {max(units):.2f}); against spirv-fuzz's "
            f"recorded rate: {short.rate / peer_rate:.0f} x in entries, "
            f"{short.instruction_rate / peer_rate / PEER_INSTRUCTIONS_PER_ENTRY:.0f} x in "
            "instructions"
        )
    if peer.entries:
        print(
            f"spirv-fuzz here: {peer.rate:,.0f} entries and {peer.instruction_rate:,.0f} added "
            f"instructions per CPU second; against that: {short.rate / peer.rate:.0f} x in "
            f"entries, {short.instruction_rate / peer.instruction_rate:.0f} x in instructions"
        )
    if not units and not peer.entries:
        print("no ratio: that needs SPIRV_FUZZ, or ../shared and Debian 12's spirv-val")


def main(spvmorph: str) -> None:
    peer_program = os.environ.get("SPIRV_FUZZ")
    if peer_program and not shutil.which(peer_program):
        sys.exit(f"SPIRV_FUZZ: {peer_program}: no such program")
    short, long, peer = Cost(), Cost(), Cost()
    units = []
    with tempfile.TemporaryDirectory() as folder:
        references = copy_references(Path(folder))
        donors = Path(folder) / "donors.txt"
        donors.write_text("".join(f"{shader}\n" for shader in references))
        # Taking turns spreads any change in the machine's load over all the figures.
        for number, shader in enumerate(references):
            print(f"[{number + 1}/{len(references)}] {shader.name}", file=sys.stderr)
            if number % 4 == 0 and can_measure_unit():
                units.append(measure_unit())
            measure_batch(spvmorph, shader, 1000 * number, donors, STEPS, short)
            measure_batch(spvmorph, shader, 1000 * number, donors, 10 * STEPS, long)
            if peer_program:
                measure_peer(peer_program, shader, 1000 * number, donors, peer)
    report(short, long, peer, units)


if __name__ == "__main__":
    main(sys.argv[1])
