"""The limits of docs/files.md, and the choice of environment."""

import resource
import struct

from support import CommandTest

FUZZ = ["fuzz", "in.spvasm", "-o", "out.spv", "--seed", 1]
SHADER = """; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{annotations}
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%bool = OpTypeBool
%true = OpConstantTrue %bool
%t0 = OpTypeInt 32 0
%c0 = OpConstant %t0 1
{declarations}
%main = OpFunction %void None %procedure
%b0 = OpLabel
{code}
OpReturn
OpFunctionEnd
"""


def shader(annotations="", declarations="", code=""):
    return SHADER.format(annotations=annotations, declarations=declarations, code=code)


def repeated(line, count):
    return "\n".join(line.format(i=i, next=i + 1) for i in range(count))


def nested_selections(depth):
    opening = "OpSelectionMerge %m{i} None\nOpBranchConditional %true %b{next} %m{i}\n"
    closing = (f"OpBranch %m{i}\n%m{i} = OpLabel" for i in reversed(range(depth)))
    return "\n".join([repeated(opening + "%b{next} = OpLabel", depth), *closing])


class Limits(CommandTest):
    def test_nesting(self):
        (self.folder / "in.facts").unlink()
        for what, make in (
            ("types", lambda n: shader("", repeated("%t{next} = OpTypeArray %t{i} %c0", n))),
            (
                "constants",
                lambda n: shader("", repeated("%c{next} = OpSpecConstantOp %t0 IAdd %c{i} %c0", n)),
            ),
            ("control flow", lambda n: shader(code=nested_selections(n))),
        ):
            with self.subTest(what):
                self.write("in.spvasm", make(30000))
                self.assert_refused(FUZZ, "in.spvasm", f"{what} nest", "limit of")
                self.write("in.spvasm", make(100))
                self.run_command(*FUZZ)

    def test_shapes_that_would_stall_the_validator(self):
        (self.folder / "in.facts").unlink()
        doubling = "%t{next} = OpTypeStruct %t{i} %t{i}"
        indirect = "%a{i} = OpTypeArray %t{i} %c0\n%t{next} = OpTypeStruct %a{i} %a{i}"
        block = "OpBranch %b{next}\n%b{next} = OpLabel"
        function = "%f{i} = OpFunction %void None %procedure\n%l{i} = OpLabel\n"
        function += "OpReturn\nOpFunctionEnd"
        for what, make, fine, too_many in (
            ("more parts", lambda n: shader("", repeated(doubling, n)), 12, 19),
            ("more parts", lambda n: shader("", repeated(indirect, n)), 12, 19),
            ("more blocks", lambda n: shader(code=repeated(block, n)), 1000, 65535),
            ("more functions", lambda n: shader() + repeated(function, n), 1000, 10000),
        ):
            with self.subTest(what):
                self.write("in.spvasm", make(too_many))
                self.assert_refused(FUZZ, "in.spvasm", what, "limit of")
                self.write("in.spvasm", make(fine))
                self.run_command(*FUZZ, "--steps", 20)

    def test_long_sequences(self):
        replay = ["replay", "in.spv", "s.transformations", "-o", "out.spv"]
        entry = b"\x0a\x02\x0a\x00"
        self.write("s.transformations", entry * 500000)
        self.assertIn("skipped 500000", self.run_command(*replay).stdout)
        for count in (500001, 16000000):
            self.write("s.transformations", entry * count)
            self.assert_refused(replay, "s.transformations", "limit")
        self.write("s.json", '{"transformation": [' + "{}," * 5000000 + "{}]}")
        self.assert_refused(["show", "s.json"], "s.json", "limit")

    def test_huge_ids_cost_no_gigabytes(self):
        module = self.read("in.spv")
        self.write("in.spv", module[:12] + struct.pack("<I", 4190000) + module[16:])
        self.run_command("fuzz", "in.spv", "-o", "out.spv", "--seed", 1, "--steps", 100)
        batch = ["--count", 32, "-j", 32, "--out-dir", "many", "--seed", 1, "--steps", 20]
        self.run_command("fuzz", "in.spv", *batch)
        self.assertEqual(len(list(self.folder.glob("many/*.spv"))), 32)
        for fresh_id, outcome in ((4194302, "applied 1"), (4294967295, "applied 0")):
            entry = f'{{"addConstantBoolean": {{"freshId": {fresh_id}, "isIrrelevant": true}}}}'
            self.write("s.json", f'{{"transformation": [{entry}]}}')
            done = self.run_command("replay", "in.spv", "s.json", "-o", "out.spv")
            self.assertIn(outcome, done.stdout)
        self.run_command("fuzz", "in.spv", "-o", "out.spv", "--seed", 1, "--steps", 40)
        shrink = ["shrink", "in.spv", "out.transformations", "-o", "small.spv", "-j", 32]
        self.run_command(*shrink, "--", "cmp", "-s", "out.spv")
        self.assertEqual(self.read("small.spv"), self.read("out.spv"))
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 1 << 20)


class Environments(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "in.facts").unlink()
        packed = shader(
            """OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            OpMemberDecorate %block 1 Offset 12
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 0""",
            """%pair = OpTypeVector %t0 2
            %block = OpTypeStruct %t0 %pair
            %pointer = OpTypePointer StorageBuffer %block
            %buffer = OpVariable %pointer StorageBuffer""",
        )
        self.write("in.spvasm", packed)

    def test_by_default_it_follows_the_module(self):
        self.run_command(*FUZZ, "--audit", "--steps", 50)

    def test_a_named_one_is_taken_exactly(self):
        self.assert_refused([*FUZZ, "--target-env", "vulkan1.1"], "for vulkan1.1", "straddling")
        self.assert_refused([*FUZZ, "--target-env", "spv1.0"], "in.spvasm", "for spv1.0")
        for flag in ("--scalar-block-layout", "--skip-block-layout"):
            self.run_command(*FUZZ, "--target-env", "vulkan1.1", flag, "--audit", "--steps", 50)

    def test_every_command_that_validates_takes_it(self):
        self.write("s.json", "{}")
        for command in (
            ["replay", "in.spvasm", "s.json", "-o", "out.spv"],
            ["shrink", "in.spvasm", "s.json", "-o", "out.spv"],
            ["hunt", "in.spvasm", "--target", "spirv-opt", "--out", "found"],
        ):
            test = ["--", "true"] if command[0] == "shrink" else []
            self.assert_refused([*command, "--target-env", "vulkan1.2", *test], "for vulkan1.2")

    def test_an_unknown_one_is_bad_usage(self):
        for name in ("vulkan", "vulkan1.1x", "vulkan9.9", "opencl1.2", "spv2.0"):
            self.assertIn(name, self.run_command(*FUZZ, "--target-env", name, status=2).stderr)
