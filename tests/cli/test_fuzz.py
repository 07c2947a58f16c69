import json
import re
import subprocess

from support import SPVMORPH, CommandTest


class FuzzAndReplay(CommandTest):
    def fuzz(self, output, *options, source="in.spv"):
        self.run_command("fuzz", source, "-o", output, *options)
        return self.read(output)

    def test_a_seed_decides_the_variant_and_zero_is_a_seed(self):
        first = self.fuzz("a.spv", "--seed", 0)
        self.assertEqual(self.fuzz("b.spv", "--seed=0"), first)
        self.assertNotEqual(self.fuzz("c.spv", "--seed", 1), first)
        self.assertNotEqual(first, self.read("in.spv"))

    def test_a_drawn_seed_is_printed(self):
        seed = re.fullmatch(
            r"seed: (\d+)\n", self.run_command("fuzz", "in.spv", "-o", "a.spv").stderr
        )
        self.assertEqual(self.fuzz("b.spv", "--seed", seed.group(1)), self.read("a.spv"))

    def test_a_batch_is_its_single_variants_at_any_number_of_jobs(self):
        for jobs in (1, 3):
            self.run_command(
                "fuzz", "in.spv", "--count", 5, "--out-dir", f"deep/{jobs}", "--seed", 8, "-j", jobs
            )
            self.assertEqual(len(list((self.folder / "deep" / str(jobs)).iterdir())), 10)
            for seed in range(8, 13):
                self.assertEqual(
                    self.read(f"deep/{jobs}/{seed}.spv"), self.fuzz("one.spv", "--seed", seed)
                )

    def test_replay_gives_the_variant_from_either_form_of_its_sequence(self):
        variant = self.fuzz("a.spv", "--seed", 3, "--steps", 123)
        self.write("a.json", self.run_command("show", "a.transformations", "--json").stdout)
        self.assertEqual(len(json.loads(self.read("a.json"))["transformation"]), 123)
        for sequence in ("a.transformations", "a.json"):
            done = self.run_command(
                "replay", "in.spv", sequence, "-o", "b.spv", "--strict", "--sound"
            )
            self.assertEqual(done.stdout, "applied 123, skipped 0\n")
            self.assertEqual(self.read("b.spv"), variant)
            self.assertEqual(self.read("b.transformations"), self.read("a.transformations"))

    def test_a_module_can_go_to_standard_output(self):
        variant = self.fuzz("a.spv", "--seed", 3)
        command = [SPVMORPH, "replay", "in.spv", "a.transformations", "-o", "/dev/stdout"]
        self.assertEqual(
            subprocess.run(command, cwd=self.folder, capture_output=True).stdout, variant
        )

    def test_a_range_is_a_prefix(self):
        self.fuzz("a.spv", "--seed", 3, "--steps", 50)
        prefix = self.fuzz("prefix.spv", "--seed", 3, "--steps", 20)
        for number in (20, -30):
            self.run_command(
                "replay", "in.spv", "a.transformations", "-o", "b.spv", "--range", number
            )
            self.assertEqual(self.read("b.spv"), prefix)

    def test_the_written_sequence_borrows_the_same_ids_without_the_skipped_entries(self):
        self.fuzz("a.spv", "--seed", 1, "--steps", 20, "--only", "outline_function")
        entries = json.loads(self.run_command("show", "a.transformations", "--json").stdout)
        for entry in entries["transformation"]:
            entry.get("outlineFunction", {}).pop("inputIdToFreshId", None)
        entries["transformation"].append({"addTypeBoolean": {"freshId": 90000}})
        self.write("s.json", json.dumps(entries))
        self.run_command("replay", "in.spv", "s.json", "-o", "b.spv")
        self.assertGreater(int.from_bytes(self.read("b.spv")[12:16], "little"), 90001)
        self.run_command("replay", "in.spv", "b.transformations", "-o", "c.spv", "--strict")
        self.assertEqual(self.read("c.spv"), self.read("b.spv"))

    def test_skips_and_unsound_entries_are_told(self):
        self.write(
            "s.json",
            json.dumps(
                {
                    "transformation": [
                        {"addTypeBoolean": {"freshId": 9000}},
                        {
                            "addTypePointer": {
                                "freshId": 9001,
                                "storageClass": 5349,
                                "baseTypeId": 2,
                            }
                        },
                    ]
                }
            ),
        )
        replay = ["replay", "in.spv", "s.json", "-o", "b.spv"]
        self.assert_refused([*replay, "--strict"], "s.json: entry 1 (add_type_boolean)", "exists")
        done = self.run_command(*replay)
        self.assertEqual(done.stdout, "applied 1, skipped 1; 1 of those applied is unsound\n")
        self.assertIn("entry 2 (add_type_pointer) is unsound", done.stderr)
        self.assertEqual(self.run_command(*replay, "--sound").stdout, "applied 0, skipped 2\n")
        self.assertEqual(self.read("b.spv"), self.read("in.spv"))

    def test_only_keeps_to_a_kind_and_its_declarations(self):
        self.fuzz("a.spv", "--seed", 1, "--steps", 60, "--only", "replace_constant_with_uniform")
        kinds = self.kinds_in("a.transformations")
        self.assertEqual(len(kinds), 60)
        self.assertEqual(
            {kind for kind in kinds if not kind.startswith(("add_type", "add_constant"))},
            {"replace_constant_with_uniform"},
        )

    def test_kinds_that_run_dry_end_the_run_and_say_so(self):
        done = self.run_command(
            "fuzz", "in.spv", "-o", "a.spv", "--seed", 1, "--only", "add_type_boolean"
        )
        self.assertIn("fewer than 500 entries", done.stderr)
        self.assertEqual(self.read("a.spv"), self.read("in.spv"))

    def test_a_sequence_carries_facts_that_are_not_beside_its_input(self):
        (self.folder / "in.facts").rename(self.folder / "other.json")
        variant = self.fuzz("a.spv", "--seed", 1, "--facts", "other.json")
        self.assertIn("replace_constant_with_uniform", self.kinds_in("a.transformations"))
        self.run_command("replay", "in.spv", "a.transformations", "-o", "b.spv", "--strict")
        self.assertEqual(self.read("b.spv"), variant)
        self.assertEqual(self.read("b.transformations"), self.read("a.transformations"))

    def test_files_as_people_save_them_give_the_same_variant(self):
        clean = self.fuzz("a.spv", "--seed", 1)
        facts = self.read("in.facts").decode()
        snake_case = re.sub(r"[A-Z]", lambda letter: "_" + letter.group().lower(), facts)
        for form in (
            "\ufeff" + facts.replace("\n", "\r\n"),
            snake_case,
            re.sub(r"\d+", r'"\g<0>"', facts),
        ):
            self.write("in.facts", form)
            self.assertEqual(self.fuzz("b.spv", "--seed", 1), clean)

        module = self.read("in.spv")
        self.write("in.big", b"".join(module[at:at + 4][::-1] for at in range(0, len(module), 4)))
        self.assertEqual(self.fuzz("b.spv", "--seed", 1, source="in.big"), clean)
        with open(self.folder / "in.spv", "rb") as piped:
            self.run_command(
                "fuzz", "-", "-o", "b.spv", "--seed", 1, "--facts", "in.facts", stdin=piped
            )
        self.assertEqual(self.read("b.spv"), clean)

    def test_assembly_keeps_its_version_and_ids(self):
        text = self.fuzz("a.spvasm", "--seed", 1, "--steps", 0)
        self.write("a.spvasm", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
        module, original = self.fuzz(
            "b.spv", "--seed", 1, "--steps", 0, source="a.spvasm"
        ), self.read("in.spv")
        self.assertEqual((module[:8], module[20:]), (original[:8], original[20:]))
