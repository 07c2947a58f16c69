import struct

from support import CommandTest

FUZZ = ["fuzz", "in.spv", "-o", "out.spv"]


class BadInput(CommandTest):
    def test_a_broken_module(self):
        module = self.read("in.spv")

        def with_word(index, word):
            return module[: 4 * index] + struct.pack("<I", word) + module[4 * index + 4:]

        cases = [
            (b"", "empty"),
            (b"#version 450\nvoid main() {}\n", "not SPIR-V"),
            (module[:12], "truncated"),
            (module[:1001], "truncated"),
            (module[:-4], "truncated"),
            (module[:20], "invalid SPIR-V"),
            (with_word(1, 0x10900), "unknown SPIR-V version 1.9"),
            (with_word(3, 0xFFFFFFFF), "over the limit"),
            (with_word(3, 5), "not below the bound"),
            (with_word(5, 2 << 16 | 0xFFF0), "newer than this build's grammar"),
            (with_word(5, 17), "too short"),
            (with_word(6, 0xFFFF0), "newer than this build's validator"),
            (with_word(6, 6), "OpenCL kernel"),
            (module[:20] + module[28:], "invalid SPIR-V"),
        ]
        for content, cause in cases:
            with self.subTest(cause):
                self.write("in.spv", content)
                self.assert_refused(FUZZ, "in.spv: ", cause)

    def test_missing_files_and_folders(self):
        self.assert_refused(["fuzz", "gone.spv", "-o", "out.spv"], "gone.spv", "No such file")
        self.assert_refused(["fuzz", "tmp", "-o", "out.spv"], "tmp", "Is a directory")
        self.assert_refused(["fuzz", "in.spv", "-o", "no/out.spv", "--seed", 1], "no/out.spv")
        self.assert_refused(["report", "tmp"], "tmp", "not the folder of a hunt")
        self.assert_refused(["fuzz", "/dev/zero", "-o", "out.spv"], "limit of 64 MiB")

    def test_no_module_is_left_without_its_sequence(self):
        (self.folder / "out.transformations").mkdir()
        self.assert_refused([*FUZZ, "--seed", 1], "out.transformations", "Is a directory")

    def test_broken_assembly(self):
        self.write("in.spvasm", "OpCapability Shader\nOpNonsense\n")
        self.assert_refused(
            ["fuzz", "in.spvasm", "-o", "out.spv"], "in.spvasm: line 2", "OpNonsense"
        )
        self.write("in.SPVASM", "; a comment\rOpCapability Shader\r")
        self.assert_refused(["fuzz", "in.SPVASM", "-o", "out.spv"], "carriage returns")

    def test_broken_facts(self):
        cases = [
            ("", "line 1"),
            ('{"fact": [\n{', "line 2"),
            ("[]", "expected an object"),
            ('{"facts": []}', 'unknown key "facts"'),
            (
                '{"fact": [{"blockIsDeadFact": {"blockId": -1}}]}',
                "fact[0]: blockIsDeadFact: blockId",
            ),
            ('{"fact": [{"constantUniformFact": {"constantWord": [0.5]}}]}', "bit pattern"),
            ('{"fact": [{"blockIsDeadFact": {}, "idIsIrrelevant": {}}]}', "exactly one kind"),
        ]
        for content, cause in cases:
            with self.subTest(cause):
                self.write("in.facts", content)
                self.assert_refused(FUZZ, "in.facts: ", cause)

    def test_a_fact_that_does_not_fit_is_skipped_with_a_warning(self):
        self.write(
            "in.facts",
            """{"fact": [
            {"constantUniformFact": {"uniformBufferElementDescriptor": {"binding": 9}}},
            {"constantUniformFact": {"uniformBufferElementDescriptor": {"index": [2, 0]},
                                     "constantWord": [2139095040]}},
            {"dataSynonymFact": {}}, {"idEquationFact": {}}, {"blockIsDeadFact": {"blockId": 1}},
            {"functionIsLivesafeFact": {"functionId": 4}}, {"pointeeValueIsIrrelevantFact": {}},
            {"idIsIrrelevant": {"resultId": 4000000000}}, {}]}""",
        )
        warnings = self.run_command(*FUZZ, "--seed", 1).stderr.splitlines()
        self.assertEqual(len(warnings), 9)
        for number, warning in enumerate(warnings):
            self.assertIn(f"in.facts: fact[{number}] is skipped", warning)

    def test_a_broken_sequence(self):
        self.run_command("fuzz", "in.spv", "-o", "good.spv", "--seed", 1)
        cases = [
            (self.read("good.transformations")[:-1], "truncated"),
            (self.read("good.spv"), "not a sequence"),
            (b"hello, world\n", "not a sequence"),
            (b"\x0a\x00", "entry 1 is empty"),
            (b"\x0a\x03\xc2\x3e\x00", "kind 1000"),
        ]
        for content, cause in cases:
            self.write("bad.transformations", content)
            for command in (["show"], ["replay", "in.spv", "-o", "out.spv"]):
                with self.subTest(cause):
                    self.assert_refused(
                        [*command, "bad.transformations"], "bad.transformations: ", cause
                    )

    def test_inputs_are_never_overwritten(self):
        self.run_command("fuzz", "in.spv", "-o", "a.spv", "--seed", 1)
        sequence, module = self.read("a.transformations"), self.read("in.spv")
        self.assert_refused(
            ["replay", "in.spv", "a.transformations", "-o", "a.spv", "--range", 5], "would replace"
        )
        self.run_command(
            "shrink", "in.spv", "a.transformations", "-o", "a.spv", "--", "true", status=2
        )
        self.run_command("fuzz", "in.spv", "-o", "./in.spv", status=2)
        self.run_command("fuzz", "a.spv", "-o", "a.spvasm", status=2)
        self.write("7.spv", module)
        self.run_command("fuzz", "7.spv", "--out-dir", ".", "--count", 9, "--seed", 0, status=2)
        self.write("s.json", "{}")
        self.run_command("replay", "in.spv", "s.json", "-o", "s.json", status=2)
        self.run_command("fuzz", "in.spv", "--facts", "s.json", "-o", "s.json", status=2)
        self.assertEqual((self.read("a.transformations"), self.read("in.spv")), (sequence, module))

    def test_bad_usage(self):
        hunt = ["hunt", "--out", "found", "--target"]
        cases = [
            [],
            ["dance"],
            ["fuzz"],
            ["fuzz", "in.spv"],
            ["kinds", "extra"],
            [*FUZZ, "--nonsense"],
            *([*FUZZ, "--seed", seed] for seed in ("", "-1", "1x", "1.5", " 1", 2**64)),
            [*FUZZ, "--seed"],
            [*FUZZ, "--seed", 1, "--seed", 2],
            [*FUZZ, "--steps", 10**9],
            [*FUZZ, "--only", "load,lode"],
            [*FUZZ, "--classic=yes"],
            [*FUZZ, "--count", 2],
            ["fuzz", "in.spv", "--count", 0, "--out-dir", "found"],
            ["replay", "in.spv", "s", "-o", "out.spv", "--range", "x"],
            ["shrink", "in.spv", "s", "-o", "out.spv"],
            [*hunt, "gcc"],
            [*hunt, "spirv-opt="],
            [*hunt, "spirv-opt", "-j", 0],
            *([*hunt, "spirv-opt", "--time", time] for time in ("0", "5x", "m", "inf", "1.2.3")),
        ]
        for arguments in cases:
            with self.subTest(arguments):
                self.assertIn("usage:", self.run_command(*arguments, status=2).stderr)
                self.assertEqual(
                    {path.name for path in self.folder.iterdir()}, {"in.spv", "in.facts", "tmp"}
                )

    def test_every_command_has_help(self):
        overview = self.run_command("--help").stdout
        for command in ("hunt", "report", "fuzz", "replay", "shrink", "show", "kinds"):
            self.assertIn(f"  {command} ", overview)
            self.assertIn(f"usage: spvmorph {command}", self.run_command(command, "--help").stdout)


class StandardInput(CommandTest):
    def test_it_cannot_be_read_twice(self):
        for arguments in (["replay", "-", "-"], ["fuzz", "-", "--donors", "-"]):
            with open(self.folder / "in.spv", "rb") as module:
                done = self.run_command(*arguments, "-o", "out.spv", status=2, stdin=module)
            self.assertIn("only one input", done.stderr)
