"""spirv-fuzz's own recordings, where they lie beside the checkout."""

import csv
import unittest
from pathlib import Path

from support import ROOT, CommandTest, reference_binds

RECORDINGS = ROOT.parent / "shared" / "recordings"
# In each, an entry that `replay` calls unsound brings the fault in.
UNDEFINED = {
    "kinds/mutate_pointer-3": "data race",
    "runs/atomic_histogram_ssa-20665": "data race",
    "runs/bytecode_interpreter-21510": "data race",
    "runs/lit_spheres_discard-20626": "the divisor is zero",
    "thinned/atomic_histogram_ssa-20665": "data race",
}


@unittest.skipUnless(RECORDINGS.is_dir(), "../shared is not here")
class Recordings(CommandTest):
    def rows(self):
        index = (RECORDINGS / "index.tsv").read_text().splitlines()
        rows = list(csv.DictReader(index, delimiter="\t"))
        self.assertGreaterEqual(len(rows), 340)
        return rows

    def test_all_replay_byte_for_byte(self):
        for row in self.rows():
            stem = RECORDINGS / row["recording"]
            sequence = stem.with_suffix(".transformations")
            with self.subTest(row["recording"]):
                done = self.run_command(
                    "replay", RECORDINGS / row["input"], sequence, "-o", "out.spv", "--strict"
                )
                self.assertIn(f"applied {row['entries']},", done.stdout)
                self.assertEqual(self.read("out.spv"), stem.with_suffix(".spv").read_bytes())
                self.assertEqual(self.read("out.transformations"), sequence.read_bytes())

    def test_all_give_their_references_result(self):
        references = RECORDINGS.parent / "references"
        lines = (references / "expected.tsv").read_text().splitlines()
        expected = dict(line.split()[:2] for line in lines)
        for row in self.rows():
            name = Path(row["input"]).name.split(".")[0]
            module = RECORDINGS / f"{row['recording']}.spv"
            run = ["run", module, "--step-limit", 10**10]
            with self.subTest(row["recording"]):
                if row["recording"] in UNDEFINED:
                    done = self.run_command(*run, *reference_binds(name), status=3)
                    self.assertIn(UNDEFINED[row["recording"]], done.stderr)
                elif name in expected:
                    done = self.run_command(*run, *reference_binds(name))
                    self.assertIn(f"fnv1a {expected[name]}\n", done.stdout)

    def test_json_is_in_the_same_form(self):
        files = sorted(RECORDINGS.glob("kinds/*.transformations_json"))
        self.assertTrue(files)
        for path in files:
            shown = self.run_command("show", path.with_suffix(".transformations"), "--json").stdout
            self.assertEqual(shown, path.read_text(), path.name)
