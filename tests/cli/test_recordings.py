"""spirv-fuzz's own recordings, where they lie beside the checkout."""

import csv
import unittest

from support import ROOT, CommandTest

RECORDINGS = ROOT.parent / "shared" / "recordings"


@unittest.skipUnless(RECORDINGS.is_dir(), "../shared is not here")
class Recordings(CommandTest):
    def test_those_of_known_kinds_replay_byte_for_byte(self):
        known = {line.split()[0] for line in self.run_command("kinds").stdout.splitlines()}
        replayed = 0
        for row in csv.DictReader(
            (RECORDINGS / "index.tsv").read_text().splitlines(), delimiter="\t"
        ):
            stem = RECORDINGS / row["recording"]
            sequence = stem.with_suffix(".transformations")
            with self.subTest(row["recording"]):
                kinds = self.kinds_in(sequence)
                self.assertEqual(len(kinds), int(row["entries"]))
                if set(kinds) <= known:
                    self.run_command(
                        "replay", RECORDINGS / row["input"], sequence, "-o", "out.spv", "--strict"
                    )
                    self.assertEqual(self.read("out.spv"), stem.with_suffix(".spv").read_bytes())
                    self.assertEqual(self.read("out.transformations"), sequence.read_bytes())
                    replayed += 1
        self.assertGreaterEqual(replayed, 112)

    def test_json_is_in_the_same_form(self):
        files = sorted(RECORDINGS.glob("kinds/*.transformations_json"))
        self.assertTrue(files)
        for path in files:
            shown = self.run_command("show", path.with_suffix(".transformations"), "--json").stdout
            self.assertEqual(shown, path.read_text(), path.name)
