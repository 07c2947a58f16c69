"""Measures the mutators. See docs/benchmarks.md.

usage: bench_mutators.py BUILD mutator | engines [SECONDS]
"""

import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import ROOT, can_measure_unit, copy_references, measure_unit

MODULES = ["matrix_products", "folded_quilt", "bytecode_interpreter.ssa"]
PEER_CALLS_PER_UNIT = 26
PEER_ENTRIES_PER_CALL = 160
ROOM = 1 << 20
SEEDS = ["1", "2", "3"]
TOY = [str(ROOT / "examples/toy_compiler.c"), "-lSPIRV-Tools", "-lstdc++", "-lm"]


def count_calls_per_second(library: Path, calls: int) -> float:
    """Only calls that give a module count. Each of the three has been validated by an earlier."""
    mutate = ctypes.CDLL(str(library)).LLVMFuzzerCustomMutator
    mutate.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_uint]
    modules = [(ROOT / "shaders" / f"{name}.spv").read_bytes() for name in MODULES]
    buffer = ctypes.create_string_buffer(ROOM)
    start, outputs = 0.0, 0
    for seed in range(calls + len(modules)):
        if seed == len(modules):
            start, outputs = time.perf_counter(), 0
        module = modules[seed % len(modules)]
        ctypes.memmove(buffer, module, len(module))
        outputs += bool(mutate(buffer, len(module), ROOM, seed))
    return outputs / (time.perf_counter() - start)


def measure_mutator(build: Path) -> None:
    os.environ.update(SPVMORPH_MUTATOR_TYPE="fuzz", SPVMORPH_MUTATOR_CACHE_SIZE="0")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPVMORPH_HELPER"] = str(build / "spvmorph-helper")
        for batch, calls in ((3, 60000), (PEER_ENTRIES_PER_CALL, 9000)):
            os.environ["SPVMORPH_TRANSFORMATION_BATCH_SIZE"] = str(batch)
            # A copy is loaded anew, and so reads the settings anew.
            library = Path(shutil.copy(build / "libspvmorph-libfuzzer.so", f"{folder}/{batch}.so"))
            units = [measure_unit() for _ in range(3) if can_measure_unit()]
            rate = count_calls_per_second(library, calls)
            units += [measure_unit() for _ in range(3) if can_measure_unit()]
            print(f"batch {batch}: {rate:,.0f} calls/s, at least {rate * batch:,.0f} entries/s")
            if units:
                unit = statistics.median(units)
                print(f"  U = {unit:.2f} s; {rate * unit / PEER_CALLS_PER_UNIT:.0f} x Tint's calls")


def time_to_crash(command: list[str], folder: Path, environment: dict[str, str]) -> str:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env={**os.environ, **environment}, capture_output=True,
                   check=False)
    seconds = time.perf_counter() - start
    for crash in [*folder.glob("crash-*"), *folder.glob("found/default/crashes/id*")]:
        said = subprocess.run(["../afl"], cwd=folder, input=crash.read_bytes(), capture_output=True,
                              check=False).stderr
        what = "the planted fault" if b"out of loop registers" in said else "another fault"
        return f"{what} after {seconds:.0f} s"
    return f"nothing in {seconds:.0f} s"


def measure_engines(build: Path, seconds: str) -> None:
    """With and without the mutator, from the references, with default settings."""
    afl = dict.fromkeys(["AFL_BENCH_UNTIL_CRASH", "AFL_NO_UI", "AFL_SKIP_CPUFREQ",
                         "AFL_NO_AFFINITY", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"], "1")
    ours = {"AFL_CUSTOM_MUTATOR_LIBRARY": str(build / "libspvmorph-afl.so"),
            "AFL_CUSTOM_MUTATOR_ONLY": "1"}
    clang = ["clang", "-O1", "-fsanitize=fuzzer", str(ROOT / "examples/libfuzzer_target.c"), *TOY]
    with tempfile.TemporaryDirectory() as name:
        for command in (
            [*clang, "-o", "plain"],
            [*clang, "-o", "ours", f"-L{build}", f"-Wl,-rpath,{build}", "-lspvmorph-libfuzzer"],
            ["afl-clang-fast", "-O1", str(ROOT / "examples/afl_target.c"), *TOY, "-o", "afl"],
        ):
            subprocess.run(command, cwd=name, capture_output=True, check=True)
        for seed in SEEDS:
            flags = [f"-seed={seed}", f"-max_total_time={seconds}", "corpus"]
            afl_fuzz = f"afl-fuzz -i corpus -o found -s {seed} -V {seconds} ../afl".split()
            runs: list[tuple[str, list[str], dict[str, str]]] = [
                ("libFuzzer with the mutator", ["../ours", *flags], {}),
                ("libFuzzer alone", ["../plain", *flags], {}),
                ("AFL++ with the mutator", afl_fuzz, {**afl, **ours}),
                ("AFL++ alone", afl_fuzz, afl),
            ]
            for title, command, environment in runs:
                folder = Path(tempfile.mkdtemp(dir=name))
                (folder / "corpus").mkdir()
                for reference in copy_references(folder / "corpus"):
                    reference.with_suffix(".facts").unlink()
                result = time_to_crash(command, folder, environment)
                print(f"seed {seed}, {title}: {result}", flush=True)


if __name__ == "__main__":
    if sys.argv[2] == "mutator":
        measure_mutator(Path(sys.argv[1]).resolve())
    else:
        measure_engines(Path(sys.argv[1]).resolve(), sys.argv[3] if len(sys.argv) > 3 else "60")
