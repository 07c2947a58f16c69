"""What variants may need beyond their input, and the environments of those with a later version."""

import json
import sys

from hunt_support import HuntTest
from support import SHADERS, instructions

OP_EXTENSION, OP_CAPABILITY = 10, 17
INT64 = 11
KINDS = "raise_version,widen_integer,narrow_integer,pass_through_subgroup,add_remark"
SHADER = SHADERS / "bitfield_cipher.ssa.spv"

# Keeps each module that it takes. It refuses 8-bit integers, and versions from 1.5.
PICKY = """
import hashlib, pathlib, sys
data = pathlib.Path(sys.argv[1]).read_bytes()
if bytes([17, 0, 2, 0, 39, 0, 0, 0]) in data[:200] or data[5] >= 5:
    sys.exit("error: that is too new")
pathlib.Path(sys.argv[2], hashlib.sha1(data).hexdigest()).write_bytes(data)
"""


def minor_version(module):
    return module.read_bytes()[5]


def needs(module):
    return {words for op, words in instructions(module) if op in (OP_EXTENSION, OP_CAPABILITY)}


class Features(HuntTest):
    def fuzz(self, *options):
        self.run_command("fuzz", SHADER, "-o", "v.spv", "--seed", 1, "--steps", 300,
                         "--only", KINDS, *options)
        return self.folder / "v.spv"

    def test_by_default_a_variant_needs_nothing_new(self):
        variant = self.fuzz()
        self.assertEqual(needs(variant), needs(SHADER))
        self.assertEqual(minor_version(variant), minor_version(SHADER))

    def test_only_what_is_named_is_added(self):
        variant = self.fuzz("--features", "int64,spirv1.4")
        self.assertEqual(needs(variant) - needs(SHADER), {(INT64,)})
        self.assertEqual(minor_version(variant), 4)

    def test_an_unknown_feature_is_refused(self):
        done = self.run_command("fuzz", SHADER, "-o", "v.spv", "--features", "int8,", status=2)
        self.assertRegex(done.stderr, "no feature is named ''.*int16")

    def test_a_named_environment_is_never_exceeded(self):
        named = ["--target-env", "vulkan1.1"]
        self.assertEqual(minor_version(self.fuzz("--features", "all", *named)), 3)
        self.assertGreater(minor_version(self.fuzz("--features", "all")), 3)
        replay = ["replay", SHADER, "v.transformations", "-o", "again.spv", "--verbose"]
        self.assertIn("environment that was named", self.run_command(*replay, *named).stderr)
        self.assertLessEqual(minor_version(self.folder / "again.spv"), 3)

    def hunt(self, *options):
        self.write("picky.py", PICKY)
        seen = self.folder / "seen"
        seen.mkdir()
        target = f"cmd={sys.executable} -S {self.folder}/picky.py {{in}} {seen}"
        done = self.run_command("hunt", SHADER, "--target", target, "--out", "found", "--seed", 1,
                                "-j1", "--pipeline-share", 0, *options)
        return done.stderr, [path for path in seen.iterdir() if path.stat().st_size > 2000]

    def test_a_hunt_takes_what_its_targets_pass(self):
        log, variants = self.hunt("--count", 60)
        self.assertIn("does not take: int8, spirv1.5, spirv1.6\n", log)
        self.assertEqual(list(self.folder.glob("found/findings/*")), [])
        self.assertEqual(max(map(minor_version, variants)), 4)
        self.assertTrue(any(needs(variant) != needs(SHADER) for variant in variants))

    def test_a_finding_with_a_later_version_has_its_environment(self):
        self.hunt("--count", 60, "--features", "spirv1.5")
        [record] = self.folder.glob("found/findings/*/finding.json")
        self.assertEqual(json.loads(record.read_text())["environment"], "vulkan1.2")
        self.assertEqual(minor_version(record.with_name("reduced.spv")), 5)
        self.assertIn("raise_version", record.with_name("shrunk.txt").read_text())
