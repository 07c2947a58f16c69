"""What the benchmarks share: the references, the unit U, and counting."""

import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
UNIT_MODULES = SHARED / "recordings" / "runs"
UNIT_VALIDATOR = Path("/usr/bin/spirv-val")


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
