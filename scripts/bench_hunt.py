"""Measures the hunt. See docs/benchmarks.md.

usage: bench_hunt.py SPVMORPH yield [--classic] [SEED...] | drivers TIME [ICD...] | planted | rates

The campaigns are left in hunt-bench/.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import ROOT, copy_references, count_instructions

OUT = ROOT / "hunt-bench"
LAVAPIPE = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"


@dataclass
class Hunt:
    folder: Path
    seconds: float
    generating: str
    report: Any

    @property
    def rate(self) -> float:
        return float(self.report["variants"] / self.seconds)

    def list_findings(self) -> None:
        for finding in self.report["findings"] + self.report.get("set_apart", []):
            folder = self.folder / finding["dir"]
            record = folder / "finding.json"
            is_reduced = record.exists() and json.loads(record.read_text())["reduced"]
            print(
                f"{count_instructions(folder / 'reduced.spv'):5}{' ' if is_reduced else '+'}",
                finding.get("standing", finding["kind"]),
                finding["target"][-30:],
                finding["signature"],
                sorted({line.split()[0] for line in (folder / "shrunk.txt").open()})[:8],
                sep="  ",
            )


def hunt(spvmorph: str, name: str, targets: list[dict[str, Any]], *options: str) -> Hunt:
    folder, targets_file = OUT / name, OUT / f"{name}.json"
    shutil.rmtree(folder, ignore_errors=True)
    targets_file.write_text(json.dumps(targets))
    command = [spvmorph, "hunt", "--targets", str(targets_file), "--out", str(folder), *options]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    seconds = time.perf_counter() - start
    share = re.search(r"generating: (\S+)", done.stderr)
    if done.returncode or not share:
        sys.exit(done.stderr)
    report = subprocess.check_output([spvmorph, "report", str(folder), "--json"])
    return Hunt(folder, seconds, share[1], json.loads(report))


def count_as_the_baseline_does(findings: list[dict[str, str]], target: str) -> int:
    """It had no stacks, ran nothing, and left timeouts out."""
    return len(
        {
            "silent" if f["signature"].startswith("signal ") else f["signature"]
            for f in findings
            if f["target"] == target and f["kind"] not in ("wrong-result", "timeout")
        }
    )


def references() -> list[str]:
    (OUT / "references").mkdir(exist_ok=True)
    return list(map(str, copy_references(OUT / "references")))


def keep_to_one_core() -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


CURRENT_OPT = {
    "name": "current spirv-opt",
    "target": f"spirv-opt={os.environ.get('SPIRV_OPT', ROOT / '.deps/spirv/bin/spirv-opt')}",
}
PROGRAMS = [
    {"name": "Debian's spirv-opt", "target": "spirv-opt=/usr/bin/spirv-opt"},
    CURRENT_OPT,
    {"name": "Debian's spirv-cross", "target": "spirv-cross=/usr/bin/spirv-cross"},
]


def measure_yield(spvmorph: str, words: list[str]) -> None:
    flags = [word for word in words if word.startswith("--")]
    options = [*flags, "--opt-flags=-O", "--cross-flags=-V", "--time", "15m", "-j1"]
    keep_to_one_core()
    totals = []
    for seed in [word for word in words if word not in flags] or ["1", "2", "3"]:
        done = hunt(spvmorph, f"yield{''.join(flags)}-{seed}", PROGRAMS, *references(), *options,
                    "--seed", seed)
        findings = done.report["findings"]
        counts = [count_as_the_baseline_does(findings, target["name"]) for target in PROGRAMS]
        totals.append(sum(counts))
        done.list_findings()
        print(
            f"seed {seed}: {sum(counts)} signatures {counts}, {len(findings)} findings, "
            f"{sum(f['kind'] == 'wrong-result' for f in findings)} wrong results, "
            f"{done.report['variants']} variants, generating {done.generating}\n",
            flush=True,
        )
    print(f"median: {statistics.median(totals)}")


def measure_drivers(spvmorph: str, duration: str, drivers: list[str]) -> None:
    keep_to_one_core()
    for driver in drivers or [LAVAPIPE]:
        done = hunt(spvmorph, f"driver-{zlib.crc32(driver.encode()):08x}",
                    [{"target": f"vulkan={driver}"}], *references(), "--time", duration, "-j1",
                    "--seed", "1")
        done.list_findings()
        print(f"{driver}: {len(done.report['findings'])} findings in "
              f"{done.report['variants']} variants\n", flush=True)


def faulty(spvmorph: str, build: str, faults: str) -> dict[str, Any]:
    program = Path(spvmorph).parent / "tests" / f"faulty_compiler_{build}"
    return {"name": faults, "target": f"cmd='{program}' {faults} {{in}} {{out}}", "timeout": 2}


def measure_planted(spvmorph: str) -> None:
    targets = [
        faulty(spvmorph, "stripped", "crash-copy,crash-null,invalid,hang"),
        faulty(spvmorph, "sanitized", "overrun,overflow"),
        faulty(spvmorph, "stripped", "wrong-negation,wrong-lane,wrong-branch"),
    ]
    for name, chosen, count in (
        ("planted", targets, "500"),
        ("correct", [faulty(spvmorph, "stripped", "none")], "10000"),
    ):
        done = hunt(spvmorph, name, chosen, "--count", count, "--seed", "1")
        done.list_findings()
        print(f"{name}: {len(done.report['findings'])} findings in {count} variants", flush=True)


def measure_rates(spvmorph: str) -> None:
    """The copier takes no time and has no faults, so it shows how our own work scales."""
    driver: dict[str, Any] = {"target": "vulkan=" + os.environ.get("ICD", LAVAPIPE)}
    copier = faulty(spvmorph, "stripped", "none")
    for name, target, count, jobs in (
        ("driver", driver, "200", "-j1"),
        ("driver-fresh", {**driver, "fresh": True}, "200", "-j1"),
        ("driver-j2", driver, "200", "-j2"),
        ("copier", copier, "600", "-j1"),
        ("copier-j2", copier, "600", "-j2"),
    ):
        done = hunt(spvmorph, name, [target], "--seed", "1", "--count", count, jobs)
        print(f"{name:14} {done.rate:6.2f} variants/s, generating {done.generating}", flush=True)


def main() -> None:
    spvmorph, what = str(Path(sys.argv[1]).resolve()), sys.argv[2]
    OUT.mkdir(exist_ok=True)
    if what == "drivers":
        measure_drivers(spvmorph, sys.argv[3], sys.argv[4:])
    elif what == "yield":
        measure_yield(spvmorph, sys.argv[3:])
    elif what == "planted":
        measure_planted(spvmorph)
    else:
        measure_rates(spvmorph)


if __name__ == "__main__":
    main()
