"""build/compat/spirv-fuzz."""

import shutil
from pathlib import Path

from support import ROOT, SPVMORPH, CommandTest, instructions, opcodes

SPIRV_FUZZ = str(Path(SPVMORPH).parent / "compat" / "spirv-fuzz")
OP_NOP, OP_CONSTANT_FALSE, OP_STORE, OP_GREATER, OP_BRANCH_CONDITIONAL = 0, 42, 62, 186, 250
OP_TYPE_INT, OP_S_NEGATE = 21, 126
FUZZ = ["in.spv", "-o", "out.spv", "--donors=donors.txt"]
REPLAY = ["in.spv", "-o", "again.spv", "--replay=out.transformations"]
SHRINK = ["in.spv", "-o", "small.spv", "--shrink=out.transformations"]
RED = ["in.spv", "-o", "red.spv", "--force-render-red"]


class SpirvFuzz(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("donors.txt", "in.spv\n")

    def spirv_fuzz(self, *arguments, status=0):
        before = set(self.folder.rglob("*"))
        done = self.run_command(*arguments, status=status, program=SPIRV_FUZZ)
        if status:
            self.assertTrue(done.stderr)
            new = {path.name for path in set(self.folder.rglob("*")) - before}
            self.assertLessEqual(new, {"temp_0000.spv"})
        return done

    def test_it_writes_three_files_that_replay(self):
        self.spirv_fuzz(*FUZZ, "--seed=7", "--enable-all-passes", "--fuzzer-pass-validation")
        shown = self.run_command("show", "out.transformations", "--json").stdout
        self.assertEqual(self.read("out.transformations_json").decode(), shown)
        self.spirv_fuzz(*REPLAY, "--replay-validation")
        for extension in ("spv", "transformations", "transformations_json"):
            self.assertEqual(self.read(f"again.{extension}"), self.read(f"out.{extension}"))
        self.run_command("replay", "in.spv", "out.transformations_json", "-o", "ours.spv")
        self.assertEqual(self.read("ours.spv"), self.read("out.spv"))
        shrink = ["shrink", "in.spv", "out.transformations_json", "-o", "s.spv"]
        self.run_command(*shrink, "--", "true")
        self.assertEqual(self.read("s.spv"), self.read("in.spv"))

    def test_each_flag_of_fuzzing_has_its_effect(self):
        variants = set()
        for flags in (
            [],
            ["--seed=4294967295"],
            ["--enable-all-passes"],
            ["--repeated-pass-strategy=random"],
            ["--repeated-pass-strategy=simple"],
            ["--fuzzing-target=wgsl"],
        ):
            self.spirv_fuzz(*FUZZ, "--seed=1", *flags)
            self.assert_valid("out.spv")
            self.assertNotIn(self.read("out.spv"), variants, flags)
            variants.add(self.read("out.spv"))
        defaults = ["--repeated-pass-strategy=looped", "--fuzzing-target=spir-v", "--seed=1"]
        ignored = ["--replay-range=3", "--shrinker-step-limit=1", "--shrinker-temp-file-prefix="]
        relaxed = ["--relax-block-layout", "--scalar-block-layout", "--skip-block-layout"]
        relaxed += ["--before-hlsl-legalization", "--relax-logical-pointer", "--relax-struct-store"]
        self.spirv_fuzz(*FUZZ, *defaults, *ignored, *relaxed)
        self.assertIn(self.read("out.spv"), variants)

    def test_values_as_scripts_pass_them(self):
        self.spirv_fuzz(*FUZZ, "--seed=4294967295")
        unsigned = self.read("out.spv")
        self.spirv_fuzz(*FUZZ, "--seed=-1")
        self.assertEqual(self.read("out.spv"), unsigned)
        self.spirv_fuzz(*REPLAY, "--replay-range=+3", "--donors=")
        self.assertEqual(len(self.kinds_in("again.transformations")), 3)
        self.spirv_fuzz(*SHRINK, "--shrinker-step-limit=-1", "true")
        self.assertEqual(self.kinds_in("small.transformations"), [])
        self.spirv_fuzz("in.spv", "-o", "other.spv", "--donors=", status=1)

    def test_a_module_on_standard_output_keeps_its_sequence(self):
        self.spirv_fuzz(*FUZZ, "--seed=1")
        done = self.spirv_fuzz("in.spv", "-o", "-", "--donors=donors.txt", "--seed=1")
        self.assertTrue(done.stdout.startswith("\x03\x02\x23\x07"))
        for extension in ("transformations", "transformations_json"):
            self.assertEqual(self.read(f"-.{extension}"), self.read(f"out.{extension}"))

    def test_the_wgsl_target_negates_no_unsigned_integer(self):
        def unsigned_negations(language):
            only = ["--only", "equation_instruction", "--seed", 1, "--fuzzing-target", language]
            shader = ROOT / "shaders" / "atomic_histogram.spv"
            self.run_command("fuzz", shader, "-o", "o.spv", *only)
            code = list(instructions(self.folder / "o.spv"))
            unsigned = {words[0] for op, words in code if op == OP_TYPE_INT and not words[2]}
            return sum(op == OP_S_NEGATE and words[0] in unsigned for op, words in code)

        self.assertGreater(unsigned_negations("spir-v"), 0)
        self.assertEqual(unsigned_negations("wgsl"), 0)

    def test_stems_end_at_the_last_dot(self):
        (self.folder / "a.d").mkdir()
        shutil.copy(self.folder / "in.spv", self.folder / "a.d" / "in")
        self.write("a.facts", '{"fact": [{"blockIsDeadFact": {"blockId": 1}}]}')
        done = self.spirv_fuzz("a.d/in", "-o", "a.d/out", "--donors=donors.txt", "--seed=1")
        self.assertIn("a.facts: fact[0] is skipped", done.stdout)
        self.assertTrue(self.kinds_in("a.transformations"))

    def test_only_fuzzing_drops_no_ops(self):
        no_op, plain_return = b"\x00\x00\x01\x00", b"\xfd\x00\x01\x00"
        self.write("in.spv", self.read("in.spv").replace(plain_return, no_op + plain_return))
        kept = []
        for seed in range(12):
            self.spirv_fuzz(*FUZZ, f"--seed={seed}")
            self.spirv_fuzz(*REPLAY)
            self.assertNotIn(OP_NOP, opcodes(self.folder / "out.spv"))
            kept.append(list(opcodes(self.folder / "again.spv")).count(OP_NOP))
        self.assertGreater(min(kept), 0)
        self.assertGreater(max(kept), list(opcodes(self.folder / "in.spv")).count(OP_NOP), "copies")

    def test_ranges(self):
        self.spirv_fuzz(*FUZZ, "--seed=1")
        count = len(self.kinds_in("out.transformations"))
        for limit, expected in ((5, 5), (-5, count - 5), (0, count), (10**9, count), (-(10**9), 0)):
            self.spirv_fuzz(*REPLAY, f"--replay-range={limit}")
            self.assertEqual(len(self.kinds_in("again.transformations")), expected)

    def test_validation_finds_the_entry_that_breaks_the_module(self):
        vector = next(words for op, words in instructions(self.folder / "in.spv") if op == 23)
        entry = f'"freshId": 9000, "componentTypeId": {vector[1]}, "componentCount": {vector[2]}'
        self.write("twice.json", '{"transformation": [{"addTypeVector": {' + entry + "}}]}")
        self.run_command("replay", "in.spv", "twice.json", "-o", "out.spv")
        done = self.spirv_fuzz(*REPLAY, "--replay-validation", status=1)
        self.assertIn("entry 1 (add_type_vector)", done.stderr)
        self.spirv_fuzz(*SHRINK, "--replay-validation", "true", status=1)
        self.spirv_fuzz(*REPLAY)

    def test_shrinking_goes_through_the_shell(self):
        self.spirv_fuzz(*FUZZ, "--seed=1")
        self.spirv_fuzz(*SHRINK, "false", status=1)
        done = self.spirv_fuzz(*SHRINK, "--", "echo", "$((6*7));", "!", "cmp", "-s", "in.spv")
        self.assertEqual(set(done.stdout.split()), {"42"})
        self.assertEqual(len(self.kinds_in("small.transformations")), 1)
        steps = len(done.stdout.split()) - 1
        names = sorted(path.name for path in self.folder.glob("temp_*"))
        self.assertEqual(names, [f"temp_{step:04}.spv" for step in range(steps)])

    def test_the_step_limit_counts_as_success(self):
        self.spirv_fuzz(*FUZZ, "--seed=1")
        limited = ["--shrinker-step-limit=2", "--shrinker-temp-file-prefix=try"]
        done = self.spirv_fuzz(*SHRINK, *limited, "--", "!", "cmp", "-s", "in.spv")
        self.assertIn("step limit 2 was reached", done.stdout)
        names = sorted(path.name for path in self.folder.glob("try*"))
        self.assertEqual(names, ["try0000.spv", "try0001.spv"])
        self.assertLess(*(len(self.kinds_in(f"{s}.transformations")) for s in ("small", "out")))

    def test_rendering_red(self):
        names = ("folded_quilt", "folded_quilt.ssa", "lit_spheres_discard", "stencil_terminate")
        for name in names:
            shutil.copy(ROOT / "shaders" / f"{name}.spv", self.folder / "in.spv")
            for facts in (True, False):
                with self.subTest(name=name, facts=facts):
                    shutil.copy(ROOT / "shaders" / "params.facts", self.folder / "in.facts")
                    if not facts:
                        (self.folder / "in.facts").unlink()
                    self.spirv_fuzz(*RED)
                    self.assert_valid("red.spv", "--target-env", "vulkan1.3")
                    self.check_red(OP_GREATER if facts else OP_CONSTANT_FALSE)
        self.assertEqual(list(self.folder.glob("red.t*")), [])
        shutil.copy(ROOT / "shaders" / "atomic_histogram.spv", self.folder / "in.spv")
        self.assertIn("fragment", self.spirv_fuzz(*RED, status=1).stderr)

    def check_red(self, condition_opcode):
        code = list(instructions(self.folder / "red.spv"))
        values = {words[1]: (op, words[2:]) for op, words in code if op in (42, 43, 44, OP_GREATER)}
        main = next(words[1] for op, words in code if op == 15)
        body = code[next(i for i, (op, words) in enumerate(code) if op == 54 and words[1] == main):]
        stored = next(words[1] for op, words in body if op == OP_STORE)
        colour = [values[lane][1][0] for lane in values[stored][1]]
        self.assertEqual(colour, [0x3F800000, 0, 0, 0x3F800000])
        condition = next(words[0] for op, words in body if op == OP_BRANCH_CONDITIONAL)
        self.assertEqual(values[condition][0], condition_opcode)

    def test_every_failure_is_status_1(self):
        self.spirv_fuzz(*FUZZ, "--seed=1")
        self.write("junk", "junk")
        self.write("missing.txt", "gone.spv\n")
        other = ["in.spv", "-o", "other.spv"]
        for arguments in (
            [],
            ["in.spv", "--donors=donors.txt"],
            other,
            [*other, "-o", "twice.spv", "--donors=donors.txt"],
            [*other, "--donors=gone.txt"],
            [*other, "--donors=missing.txt"],
            [*other, "--donors=donors.txt", "extra"],
            [*other, "--donors=donors.txt", "--replay-validation"],
            [*other, "--donors=donors.txt", "--repeated-pass-strategy=best"],
            [*other, "--donors=donors.txt", "--fuzzing-target=glsl"],
            [*other, "--donors=donors.txt", "--nonsense"],
            [*other, "--replay=junk"],
            ["junk", "-o", "other.spv", "--replay=out.transformations"],
            ["in.spv", "-o", "no/other.spv", "--replay=out.transformations"],
            [*REPLAY, "--donors=donors.txt"],
            [*REPLAY, "true"],
            [*REPLAY, "--shrink=out.transformations", "true"],
            [*REPLAY, "--force-render-red"],
            [*RED, "--replay-validation"],
            SHRINK,
        ):
            with self.subTest(arguments):
                self.spirv_fuzz(*arguments, status=1)

    def test_help_and_version(self):
        for flag in ("-h", "--help"):
            self.assertIn("--shrinker-step-limit", self.spirv_fuzz(flag).stdout)
        self.assertIn("spvmorph", self.spirv_fuzz("--version").stderr)
