"""What the tests of the command line share. SPVMORPH names the program."""

import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
SPVMORPH = os.environ.get("SPVMORPH", str(ROOT / "build" / "spvmorph"))
SHADERS = ROOT / "shaders"
LAVAPIPE = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)


def reference_binds(name):
    """The inputs with which a built-in shader gives the hash in expected.tsv."""
    second = "words.bin" if (SHADERS / f"{name}.comp").exists() else "texture.png"
    return ["--bind", f"0:0={SHADERS / 'params.bin'}", "--bind", f"0:1={SHADERS / second}"]


def instructions(module):
    """Each as its opcode and the tuple of its other words."""
    data = Path(module).read_bytes()
    at = 20
    while at < len(data):
        opcode, length = struct.unpack_from("<HH", data, at)
        yield opcode, struct.unpack_from(f"<{length - 1}I", data, at + 4)
        at += 4 * length


def opcodes(module):
    return (opcode for opcode, _ in instructions(module))


class CommandTest(unittest.TestCase):
    """Runs in a fresh folder that holds in.spv and in.facts."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(ROOT / "shaders" / "folded_quilt.ssa.spv", self.folder / "in.spv")
        shutil.copy(ROOT / "shaders" / "params.facts", self.folder / "in.facts")
        (self.folder / "tmp").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.folder / "tmp")}

    def run_command(self, *arguments, status=0, stdin=subprocess.DEVNULL, program=SPVMORPH):
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=stdin,
            capture_output=True,
            text=True,
            errors="replace",
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, r"(?m)==ERROR: \w+Sanitizer|^\S+: runtime error:")
        self.assertEqual(list((self.folder / "tmp").iterdir()), [], "it left scratch files")
        return done

    def start_command(self, *arguments):
        child = subprocess.Popen(
            [SPVMORPH, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(child.kill)
        return child

    def assert_refused(self, arguments, *fragments):
        """One message with each fragment in it, exit status 1, and no new file."""
        before = set(self.folder.rglob("*"))
        done = self.run_command(*arguments, status=1)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        for fragment in fragments:
            self.assertIn(fragment, done.stderr)
        self.assertEqual(set(self.folder.rglob("*")), before)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def write_script(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)
        return str(self.folder / name)

    def assert_valid(self, module, *flags):
        """By the validator that the program was built with."""
        self.write("nothing.json", "{}")
        self.run_command("replay", module, "nothing.json", "-o", "/dev/null", *flags)

    def kinds_in(self, sequence):
        return [line.split()[1] for line in self.run_command("show", sequence).stdout.splitlines()]
