"""What the tests of hunts, and of what is done with their folders, share."""

import json
import subprocess
from pathlib import Path

from support import LAVAPIPE, SPVMORPH, CommandTest, opcodes

HELPERS = Path(SPVMORPH).parent / "tests"


def faulty(faults, build="stripped"):
    """A target; tests/faulty_compiler.c has the faults."""
    return f"cmd='{HELPERS}/faulty_compiler_{build}' {faults} {{in}} {{out}}"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class HuntTest(CommandTest):
    def report(self, folder="found"):
        return json.loads(self.run_command("report", folder, "--json").stdout)

    def repro(self, finding, **environment):
        script = next(self.folder.glob(f"*/{finding['dir']}/repro.sh"))
        return subprocess.run(
            [script], cwd="/", env={**self.environment, **environment}, capture_output=True
        ).returncode

    def size(self, module):
        return len(list(opcodes(self.folder / module)))

    def write_faulty_driver(self):
        """A file of targets: lavapipe, but that it adds where it should multiply."""
        driver = json.loads(LAVAPIPE.read_text())
        environment = {"REAL_DRIVER": driver["ICD"]["library_path"]}
        driver["ICD"]["library_path"] = str(HELPERS / "libfaulty_driver.so")
        self.write("faulty.json", json.dumps(driver))
        self.write("targets.json", json.dumps(
            [{"name": "faulty", "target": "vulkan=faulty.json", "environment": environment}]))

    def compile(self, name, source):
        self.write(name, source)
        module = str(Path(name).with_suffix(".spv"))
        self.run_command("--target-env", "vulkan1.1", name, "-o", module,
                         program="glslangValidator")
        return module
