"""Hunts whose variants go through host-side transforms."""

import json
import sys

from hunt_support import HuntTest, faulty
from support import LAVAPIPE, ROOT

SHADER = ROOT / "tests/modules/attributes.spvasm"

# It swaps the operands of OpBitFieldSExtract, which only vertex pulling gives the shader.
COMPILER = """
import array, sys
words = array.array("I", open(sys.argv[1], "rb").read())
at = 5
while at < len(words):
    if words[at] & 0xffff == 202:
        words[at + 4], words[at + 5] = words[at + 5], words[at + 4]
    at += words[at] >> 16
open(sys.argv[2], "wb").write(words)
"""


class PipedHunts(HuntTest):
    def hunt(self, target, *more):
        self.status = self.run_command("hunt", *more, "--target", target, "--out", "found",
                                       "--seed", "1", "--classic", "--pipeline-share", "100").stderr
        return self.report()

    def test_results_are_still_compared_and_a_right_compiler_has_no_findings(self):
        targets = ["cmd=cp {in} {out}"] + ([f"vulkan={LAVAPIPE}"] if LAVAPIPE else [])
        for target in targets:
            self.assertEqual(self.hunt(target, SHADER, "--count", "20")["findings"], [])
            self.assertIn("judged: 20 ", self.status)

    def test_a_finding_keeps_only_the_transform_that_it_needs(self):
        self.write("compiler.py", COMPILER)
        target = f"cmd='{sys.executable}' -S '{self.folder}/compiler.py' {{in}} {{out}}"
        (finding,) = self.hunt(target, SHADER, "--count", "12", "--max-findings", "1")["findings"]
        self.assertEqual(finding["kind"], "wrong-result")
        folder = self.folder / "found" / finding["dir"]
        self.assertEqual((folder / "shrunk.txt").read_text(), "")
        steps = json.loads((folder / "pipeline.json").read_text())["transforms"]
        self.assertEqual([step["transform"] for step in steps], ["vertex-pulling"])
        self.run_command("transform", folder / "shrunk.spv", "-o", "again.spv",
                         "--config", folder / "pipeline.json")
        self.assertEqual((self.folder / "again.spv").read_bytes(),
                         (folder / "transformed.spv").read_bytes())
        self.assertLess(self.size(folder / "reduced.spv"), self.size("again.spv") / 2)
        self.assertEqual(self.repro(finding), 0)
        self.assertIn("1 there", self.run_command("retest", "found").stdout)

    def test_a_finding_that_needs_no_transform_has_none(self):
        report = self.hunt(faulty("crash-null"), "--count", "20", "--max-findings", "1")
        (finding,) = report["findings"]
        self.assertFalse((self.folder / "found" / finding["dir"] / "pipeline.json").exists())
        self.assertEqual(self.repro(finding), 0)
