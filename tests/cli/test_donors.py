import shutil
from collections import Counter

from support import ROOT, CommandTest, instructions, opcodes

OP_CONSTANT, OP_FUNCTION = 43, 54
FUZZ = ["fuzz", "in.spv", "-o", "out.spv", "--seed", 1, "--steps", 300, "--only", "add_function"]
HEAD = """OpCapability Shader
OpCapability Linkage
OpCapability Float64
OpMemoryModel Logical GLSL450
%uint = OpTypeInt 32 0
%double = OpTypeFloat 64
%wanted = OpConstant %uint 123456
%unwanted = OpConstant %uint 654321
%wide = OpConstant %double 1.5
%gives_uint = OpTypeFunction %uint
"""
BODY = """%f = OpFunction %uint None %gives_uint
%entry = OpLabel
%sum = OpFAdd %double %wide %wide
%rounded = OpConvertFToU %uint %sum
%result = OpIAdd %uint %rounded %wanted
OpReturnValue %result
OpFunctionEnd
"""


class Donors(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "my donors").mkdir()
        self.names = ["my donors/a b.spv", "my donors/c.spv"]
        for name, source in zip(self.names, ("number_theory_loops", "texture_kaleidoscope")):
            shutil.copy(ROOT / "shaders" / f"{source}.spv", self.folder / name)

    def variant_with(self, donors):
        self.run_command(*FUZZ, "--donors", donors)
        return self.read("out.spv")

    def test_the_sequence_replays_without_the_donors(self):
        variant = self.variant_with("my donors")
        self.assertIn("add_function", self.kinds_in("out.transformations"))
        self.assert_valid("out.spv", "--target-env", "vulkan1.1")
        shutil.rmtree(self.folder / "my donors")
        arguments = ["in.spv", "out.transformations", "-o", "again.spv", "--strict", "--sound"]
        self.run_command("replay", *arguments)
        self.assertEqual(self.read("again.spv"), variant)

    def test_both_dead_and_livesafe_functions_come_and_are_called(self):
        arguments = ["--count", 20, "--seed", 0, "--only", "add_function,function_call"]
        self.run_command("fuzz", "in.spv", "--out-dir", "v", "--donors", "my donors", *arguments)
        shown = "".join(
            self.run_command("show", f"v/{seed}.transformations").stdout for seed in range(20)
        )
        functions = [line for line in shown.splitlines() if " add_function " in line]
        livesafe = [line for line in functions if "is_livesafe" in line]
        self.assertTrue(0 < len(livesafe) < len(functions))
        self.assertTrue(any("loop_limiter_info" in line for line in livesafe))
        self.assertIn(" function_call ", shown)

    def test_a_list_as_people_save_it(self):
        clean = self.variant_with("my donors")
        for text in (
            "{}\n{}\n",
            "{}\n{}",
            "{}\r\n{}\r\n",
            "{}\r{}\r",
            "\ufeff{}\r\n\r\n \t\r\n{}\r\n\r\n",
            "\n\n{}\n\n{}\n",
        ):
            with self.subTest(text):
                self.write("list.txt", text.format(*self.names))
                self.assertEqual(self.variant_with("list.txt"), clean)

    def test_a_donor_that_does_not_exist_is_an_error(self):
        self.write("list.txt", f"{self.names[0]}\n\n{self.names[1]} \n")
        self.assert_refused([*FUZZ, "--donors", "list.txt"], "line 3", "c.spv '", "No such file")
        self.assert_refused([*FUZZ, "--donors", "gone"], "gone", "No such file")
        self.write("list.txt", "\n".join(self.names).encode("utf-16"))
        self.assert_refused([*FUZZ, "--donors", "list.txt"], "list.txt", "UTF-16")

    def test_one_that_does_not_suit_is_passed_over_with_a_reason(self):
        kernel = "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL\n"
        for name, content, reason in (
            ("junk.spv", "hello", "not SPIR-V"),
            ("kernel.spvasm", kernel, "OpenCL kernel"),
            ("empty.spvasm", HEAD, "no function"),
            ("invalid.spvasm", HEAD + BODY.replace("OpIAdd", "OpFAdd"), "invalid SPIR-V"),
            ("long.spvasm", HEAD + BODY.replace("%sum =", "OpNop\n" * 2000 + "%sum ="), "over"),
        ):
            with self.subTest(name):
                self.write(name, content)
                done = self.run_command(*FUZZ, "--donors", name, "--donors", self.names[0])
                self.assertEqual(done.stderr.count("passing over the donor"), 1, done.stderr)
                self.assertRegex(done.stderr, f"{name}: .*{reason}")
                self.assertIn("add_function", self.kinds_in("out.transformations"))

    def test_only_what_is_needed_and_allowed_is_copied(self):
        self.write("donor.spvasm", HEAD + BODY)
        self.variant_with("donor.spvasm")
        self.assert_valid("out.spv", "--target-env", "vulkan1.1")
        code = instructions(self.folder / "out.spv")
        constants = {words[2] for opcode, words in code if opcode == OP_CONSTANT}
        self.assertIn(123456, constants)
        self.assertNotIn(654321, constants)

    def test_without_donors_no_function_is_added(self):
        self.write("list.txt", "")
        self.variant_with("list.txt")
        before, after = (Counter(opcodes(self.folder / name)) for name in ("in.spv", "out.spv"))
        self.assertEqual(after[OP_FUNCTION], before[OP_FUNCTION])

    def test_threads_share_them(self):
        for jobs in (1, 4):
            arguments = ["--count", 12, "--seed", 0, "--all-kinds", "-j", jobs]
            arguments = ["--out-dir", jobs, "--donors", "my donors", *arguments]
            self.run_command("fuzz", "in.spv", *arguments)
        for seed in range(12):
            self.assertEqual(self.read(f"1/{seed}.spv"), self.read(f"4/{seed}.spv"))
