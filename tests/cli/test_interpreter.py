"""The interpreter's semantics. Most cases are one shader, whose uniform `n` chooses between a fault
and its near miss."""

import re
import struct
import subprocess

from support import CommandTest

COMPUTE = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform Choice { int n; };
layout(binding = 1) buffer Data { int w[]; };
layout(binding = 1) buffer Floats { float f[]; };
shared int common_to_all[4];
#define me int(gl_GlobalInvocationID.x)
#define lane int(gl_LocalInvocationIndex)
"""

COHERENT = COMPUTE.replace(") buffer", ") coherent buffer")

FRAGMENT = """#version 450
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_fragment_shader_barycentric : enable
#extension GL_EXT_demote_to_helper_invocation : enable
layout(binding = 0) uniform Choice { int n; };
layout(location = 0) out vec4 colour;
#define column int(gl_FragCoord.x)
"""

ASSEMBLY = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %choice DescriptorSet 0
OpDecorate %choice Binding 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
{notes}
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%pair = OpTypeVector %int 2
%Block = OpTypeStruct %int
%uniform_block = OpTypePointer Uniform %Block
%uniform_int = OpTypePointer Uniform %int
%buffer_block = OpTypePointer StorageBuffer %Block
%buffer_int = OpTypePointer StorageBuffer %int
%choice = OpVariable %uniform_block Uniform
%data = OpVariable %buffer_block StorageBuffer
%zero = OpConstant %int 0
%one = OpConstant %int 1
%undefined = OpUndef %pair
{declarations}
%main = OpFunction %void None %procedure
%entry = OpLabel
%n_at = OpAccessChain %uniform_int %choice %zero
%n = OpLoad %int %n_at
%out = OpAccessChain %buffer_int %data %zero
{}
OpReturn
OpFunctionEnd
"""


class InterpreterTest(CommandTest):
    def compile(self, stage, source):
        self.write(f"s.{stage}", source)
        command = [
            "glslangValidator",
            "-V",
            "--target-env",
            "vulkan1.1",
            f"s.{stage}",
            "-o",
            "s.spv",
        ]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.shader = ["s.spv"]

    def compute(self, body, declarations="", head=COMPUTE):
        self.compile("comp", f"{head}{declarations}\nvoid main() {{ {body} }}")

    def fragment(self, body, declarations=""):
        self.compile("frag", f"{FRAGMENT}{declarations}\nvoid main() {{ {body} }}")
        self.shader += ["--size", "4x2", "--format", "rgba32f"]

    def assembly(self, body, notes="", declarations="", capabilities=""):
        text = ASSEMBLY.format(body, notes=notes, declarations=declarations)
        self.write("s.spvasm", capabilities + text)
        self.shader = ["s.spvasm", "--groups", "1,1,1"]

    def interpret(self, n, *options, status=0):
        self.write("n.bin", struct.pack("<4i", n, 0, 0, 0))
        self.write("w.bin", bytes(64))
        binds = ["--bind", "0:0=n.bin", "--raw", "raw"]
        if "--size" not in self.shader:
            binds += ["--bind", "0:1=w.bin"]
        return self.run_command("run", *self.shader, *binds, *options, status=status)

    def numbers(self, letter="i"):
        return [number for number, in struct.iter_unpack(letter, self.read("raw"))]

    def tally(self, n):
        """How many scalars are exact, approximate and not judged."""
        counts = re.search(r"(\d+) exact, (\d+) approximate, (\d+) not", self.interpret(n).stdout)
        return tuple(map(int, counts.groups()))

    def assert_fault(self, fault, instruction, *, when, but_not):
        message = self.interpret(when, status=3).stderr
        self.assertIn(f"undefined behaviour: {fault}", message)
        self.assertIn(instruction, message)
        self.assertEqual(self.tally(but_not)[2], 0)


class UndefinedBehaviour(InterpreterTest):
    def test_an_undefined_component_reaches_a_buffer(self):
        self.compute("ivec2 v; v.x = 1; w[me] = (v + 1)[n];")
        self.assert_fault("undefined output", "OpVariable", when=1, but_not=0)
        self.assertEqual(self.numbers()[:9], [2] * 8 + [0])

    def test_an_undefined_value_is_overwritten_or_not(self):
        self.compute("int x; w[me] = x; if (n == 1) w[me] = 5;")
        self.assert_fault("undefined output", "OpStore", when=0, but_not=1)

    def test_a_colour_is_left_unwritten(self):
        self.fragment("if (column < n) colour = vec4(1);")
        self.assert_fault("undefined output", "pixel (3, 0)", when=3, but_not=4)

    def test_workgroup_memory_starts_undefined_in_each_group(self):
        self.compute("if (me < n) common_to_all[lane] = 1; w[me] = common_to_all[lane];")
        self.assert_fault("undefined output", "workgroup (1, 0, 0)", when=4, but_not=8)

    def test_a_local_is_undefined_again_in_each_call(self):
        self.compute(
            "w[me] = get(true) + get(n == 1);",
            "int get(bool set) { int x; if (set) x = 1; return x; }",
        )
        self.assert_fault("undefined output", "OpVariable", when=0, but_not=1)

    def test_a_branch(self):
        self.compute("int x; if (n == 1) x = 2; if (x > 0) w[me] = 1;")
        self.assert_fault("undefined branch", "OpBranchConditional", when=0, but_not=1)

    def test_an_address(self):
        self.compute("int x; if (n == 1) x = me; w[x] = 1;")
        self.assert_fault("undefined address", "OpStore", when=0, but_not=1)

    def test_a_buffer_is_overrun(self):
        self.compute("w[me + n] = 1;")
        self.assert_fault("out of bounds", "OpAccessChain", when=9, but_not=8)
        self.assert_fault("out of bounds", "OpAccessChain", when=-1, but_not=0)

    def test_an_inner_array_is_overrun(self):
        self.compute("int a[2][2] = {{1, 2}, {3, 4}}; w[me] = a[0][n];")
        self.assert_fault("out of bounds", "OpLoad", when=2, but_not=1)

    def test_a_vector_is_overrun(self):
        self.assembly(
            "%v = OpCompositeInsert %pair %one %undefined 1\n"
            "%x = OpVectorExtractDynamic %int %v %n\nOpStore %out %x"
        )
        self.assert_fault("out of bounds", "OpVectorExtractDynamic", when=2, but_not=1)
        self.assert_fault("undefined output", "OpUndef", when=0, but_not=1)

    def test_an_image_is_overrun(self):
        self.fragment(
            "colour = texelFetch(t, textureSize(t, 0) - n, 0);",
            "layout(binding = 1) uniform sampler2D t;",
        )
        self.assert_fault("out of bounds", "OpImageFetch", when=0, but_not=1)

    def test_division(self):
        self.compute("w[me] = (-2147483647 - 1) / n;")
        self.assert_fault("division out of range", "OpSDiv", when=0, but_not=1)
        self.assert_fault("division out of range", "OpSDiv", when=-1, but_not=-2)

    def test_a_shift(self):
        self.compute("int unobserved = 1 << (n + 9); w[me] = 1 << n;")
        self.assert_fault("shift out of range", "OpShiftLeftLogical", when=32, but_not=31)

    def test_a_conversion(self):
        self.compute("w[me] = int(float(n) * 1073741824.0);")
        self.assert_fault("conversion out of range", "OpConvertFToS", when=2, but_not=-2)

    def test_unreachable(self):
        self.assembly(
            "%is = OpIEqual %bool %n %one\nOpSelectionMerge %end None\n"
            "OpBranchConditional %is %never %end\n%never = OpLabel\nOpUnreachable\n%end = OpLabel"
        )
        self.assert_fault("unreachable", "OpUnreachable", when=1, but_not=0)

    def test_a_barrier_that_some_skip(self):
        self.compute("if (me < n) barrier();")
        self.assert_fault("divergent barrier", "OpControlBarrier", when=3, but_not=4)

    def test_a_barrier_in_different_iterations(self):
        self.compute("for (int i = 0; i < 2; i++) if (i == (lane & n)) barrier();")
        self.assert_fault("divergent barrier", "OpControlBarrier", when=1, but_not=0)

    def test_a_barrier_through_different_calls(self):
        self.compute("if (me < n) meet(); else meet();", "void meet() { barrier(); }")
        self.assert_fault("divergent barrier", "OpControlBarrier", when=2, but_not=4)

    def test_a_derivative_that_part_of_a_quad_skips(self):
        self.fragment("colour = vec4(0); if (column < n) colour.r = dFdx(gl_FragCoord.x);")
        self.assert_fault("divergent derivative", "OpDPdx", when=1, but_not=2)

    def test_sampling_after_a_discard_but_not_after_a_demotion(self):
        self.fragment(
            "if (column == 0) { if (n == 1) discard; demote; } colour = texture(t, vec2(0.1));",
            "layout(binding = 1) uniform sampler2D t;",
        )
        self.assert_fault("divergent derivative", "ImplicitLod", when=1, but_not=0)
        self.assertEqual(self.numbers()[:4], [0] * 4)

    def test_two_writes_race(self):
        self.compute("w[me % n] = 1;")
        self.assert_fault("data race", "races with", when=7, but_not=8)

    def test_a_read_races_with_a_later_write(self):
        self.compute("int x = w[8]; if (me == n) w[8] = x + 1;")
        self.assert_fault("data race", "OpLoad", when=7, but_not=8)

    def test_workgroup_memory_needs_a_barrier(self):
        self.compute("common_to_all[lane] = me; if (n == 1) barrier(); w[me] = common_to_all[0];")
        self.assert_fault("data race", "OpLoad", when=0, but_not=1)
        self.assertEqual(self.numbers()[:8], [0] * 4 + [4] * 4)

    def test_a_buffer_also_needs_its_fence_and_one_workgroup(self):
        self.compute(
            "w[me] = me; if (n != 0) memoryBarrierBuffer(); barrier();"
            "w[8 + me] = w[me ^ max(n, 1)];",
            head=COHERENT,
        )
        self.assert_fault("data race", "OpLoad", when=0, but_not=1)
        self.assert_fault("data race", "OpLoad", when=4, but_not=3)

    def test_a_plain_access_races_with_an_atomic(self):
        self.compute("if (me == n) w[0] = 1; else atomicAdd(w[0], 1);")
        self.assert_fault("data race", "OpAtomicIAdd", when=3, but_not=8)
        self.assertEqual(self.numbers()[0], 8)

    def test_an_atomic_does_not_hide_its_invocations_plain_store(self):
        self.compute("if (me == n) w[0] = 0; atomicAdd(w[0], 1);")
        self.assert_fault("data race", "OpStore", when=0, but_not=8)

    def test_a_barrier_orders_only_coherent_memory(self):
        body = "w[me] = me; memoryBarrierBuffer(); barrier(); w[8 + me] = w[me ^ n];"
        for pragma in "", "#pragma use_vulkan_memory_model\n":
            with self.subTest(pragma):
                pragma += "#extension GL_KHR_memory_scope_semantics : enable\n"
                self.compute(body, head=COMPUTE.replace("\n", "\n" + pragma, 1))
                self.assert_fault("data race", "coherent", when=1, but_not=0)
                self.compute(body, head=COHERENT.replace("\n", "\n" + pragma, 1))
                self.assertEqual(self.tally(1), (16, 0, 0))

    def test_an_undefined_gradient(self):
        self.fragment(
            "vec2 d = vec2(0), u; if (n == 1) d = u;"
            "colour = textureGrad(t, vec2(0.1), vec2(0), d);",
            "layout(binding = 1) uniform sampler2D t;",
        )
        self.assert_fault("undefined output", "OpVariable", when=1, but_not=0)

    def test_an_undefined_sampler(self):
        body = """%image = OpLoad %Image %t
            %sampler = OpLoad %Sampler %s
            %both = OpSampledImage %Both %image {}
            %texel = OpImageSampleExplicitLod %four %both %middle Lod %middle
            %red = OpCompositeExtract %int %texel 0
            OpStore %out %red"""
        notes = """OpDecorate %t DescriptorSet 1
            OpDecorate %t Binding 0
            OpDecorate %s DescriptorSet 1
            OpDecorate %s Binding 1"""
        declarations = """%float = OpTypeFloat 32
            %four = OpTypeVector %int 4
            %middle = OpConstant %float 0.1
            %Image = OpTypeImage %int 1D 0 0 0 1 Unknown
            %Sampler = OpTypeSampler
            %Both = OpTypeSampledImage %Image
            %to_image = OpTypePointer UniformConstant %Image
            %to_sampler = OpTypePointer UniformConstant %Sampler
            %t = OpVariable %to_image UniformConstant
            %s = OpVariable %to_sampler UniformConstant
            %none = OpUndef %Sampler"""
        self.assembly(body.format("%none"), notes, declarations, "OpCapability Sampled1D")
        self.assertIn("OpUndef", self.interpret(0, status=3).stderr)
        self.assembly(body.format("%sampler"), notes, declarations, "OpCapability Sampled1D")
        self.assertEqual(self.tally(0), (1, 0, 0))


class Exactness(InterpreterTest):
    # 1 / 3 * 3 may be on either side of 1, but is surely on one side of any other whole number.
    IN_DOUBT = "#define third (1.0 / float(w[15] + 3))\n#define below (third * 3.0 < float(n))"

    def test_floats_are_exact_until_they_are_rounded(self):
        self.compute("f[me] = float(n) * 0.75 + 0.5; f[8 + me] = sin(float(n));")
        self.assertEqual(self.tally(1), (8, 8, 0))
        self.assertEqual(self.numbers("f")[0], 1.25)

    def test_a_doubtful_branch_spoils_what_either_arm_writes_and_no_more(self):
        self.compute(
            "int a = 1, b = 2, c = 3; if (below) a = 4; else set(b);"
            "if (me == 0) { w[0] = a; w[1] = b; w[2] = c; }",
            self.IN_DOUBT + "\nvoid set(out int x) { x = 5; }",
        )
        self.assertEqual(self.tally(1), (1, 0, 2))
        self.assertEqual(self.tally(2), (3, 0, 0))

    def test_a_doubtful_return_or_break_spoils_what_follows_it(self):
        self.compute(
            "int i = 0; for (; i < 3; i++) if (below) break;"
            "if (me == 0) { w[0] = i; w[1] = early(); w[2] = total; w[3] = 1; }",
            self.IN_DOUBT
            + "\nint total = 0; int early() { if (below) return 1; total++; return 2; }",
        )
        self.assertEqual(self.tally(1), (1, 0, 3))
        self.assertEqual(self.tally(0), (4, 0, 0))

    def test_a_doubtful_index_spoils_its_array(self):
        self.compute(
            "int a[2] = {1, 2}; a[int(below)] = 3; if (me == 0) { w[0] = a[0]; w[1] = a[1]; }",
            self.IN_DOUBT,
        )
        self.assertEqual(self.tally(1), (0, 0, 2))
        self.assertEqual(self.tally(2), (2, 0, 0))

    def test_a_doubtful_discard_spoils_its_pixel(self):
        self.fragment(
            "if (column == 0 && 3.0 / gl_FragCoord.x > float(n)) discard; colour = vec4(1);"
        )
        self.assertEqual(self.tally(6), (24, 0, 8))
        self.assertEqual(self.tally(5), (24, 0, 0))

    def test_a_fault_behind_a_doubtful_branch_is_not_reported(self):
        self.compute("if (below) w[99] = 1; else w[98] = 1;", self.IN_DOUBT)
        self.assertIn("cannot judge", self.interpret(1, status=1).stderr)
        self.interpret(2, status=3)

    def test_what_a_contended_atomic_returns_is_unknown_even_to_the_first(self):
        self.compute("w[8 + me] = atomicAdd(w[me * n], 1);")
        self.assertEqual(self.tally(0), (1, 0, 8))
        self.assertEqual(self.tally(1), (16, 0, 0))

    def test_atomics_that_do_not_commute_leave_an_unknown(self):
        self.compute("if (me < n) atomicMax(w[0], 3); else atomicAdd(w[0], 1);")
        self.assertEqual(self.tally(1), (0, 0, 1))
        self.assertEqual(self.tally(8), (1, 0, 0))

    def test_a_sample_on_the_edge_of_a_texel_is_unknown(self):
        self.fragment(
            "colour = textureLod(t, vec2(n) / 32.0, 0);", "layout(binding = 1) uniform sampler2D t;"
        )
        self.assertEqual(self.tally(2), (0, 0, 32))
        self.assertEqual(self.tally(3)[2], 0)

    def test_a_subgroup_operation_cannot_be_judged_if_it_runs(self):
        source = COMPUTE.replace("\n", "\n#extension GL_KHR_shader_subgroup_basic : enable\n", 1)
        self.compile(
            "comp", source + "void main() { w[me] = 1; if (n == 1) w[me] = int(subgroupElect()); }"
        )
        self.assertRegex(self.interpret(1, status=1).stderr, "cannot judge(.|\n)*NonUniformElect")
        self.assertEqual(self.tally(0), (8, 0, 0))

    def subgroups(self, body):
        extensions = "".join(
            f"\n#extension GL_KHR_shader_subgroup_{name} : enable"
            for name in "vote ballot arithmetic shuffle shuffle_relative clustered".split()
        )
        self.compute(body, head=COMPUTE.replace("\n", extensions + "\n", 1))

    def test_subgroup_operations_that_involve_no_other_invocation_are_judged(self):
        for value in (
            "subgroupShuffleXor(me, n)",
            "subgroupShuffleUp(me, n)",
            "subgroupShuffleDown(ivec2(3, me), n).y",
            "subgroupShuffle(me, n == 0 ? own : own * 2u)",
            "subgroupShuffle(me, n == 0 ? own : own & 1u)",
            "subgroupShuffle(me, n == 0 ? own : min(own, 1u))",
            "subgroupShuffle(me, common_to_all[lane ^ n])",
            "n == 0 ? subgroupClusteredAdd(me, 1) : subgroupClusteredAdd(me, 2)",
        ):
            with self.subTest(value):
                self.subgroups(
                    "uint own = gl_SubgroupInvocationID; common_to_all[lane] = int(own); barrier();"
                    f"if (({value}) == me) w[me] = 1;"
                )
                self.assertEqual(self.tally(0), (8, 0, 0))
                self.assertIn("cannot judge", self.interpret(1, status=1).stderr)

    def test_subgroup_operations_on_which_a_workgroup_agrees_are_judged(self):
        for holds in (
            "subgroupBroadcastFirst(x) == x",
            "subgroupMin(x) == x",
            "subgroupInclusiveMax(float(x + 1)) == float(x + 1)",
            "subgroupOr(x) == x",
            "subgroupAll(x < 2)",
            "!subgroupAny(x > 1)",
            "subgroupAllEqual(ivec2(7, x))",
            "n == 0 ? subgroupAnd(x) == x : subgroupXor(1) == 1",
            "n == 0 ? subgroupMax(x) == x : subgroupExclusiveMax(1) == 1",
        ):
            with self.subTest(holds):
                self.subgroups(f"int x = me / 4 + n * lane; if ({holds}) w[me] = 1;")
                self.assertEqual(self.tally(0), (8, 0, 0))
                self.assertIn("cannot judge", self.interpret(1, status=1).stderr)

    def test_an_invocation_that_may_join_an_agreement_unseen_cannot_be_judged(self):
        self.subgroups(
            "bool joins = lane == 0; if (n == 1 && lane == 1) joins = gl_SubgroupSize > 4u;"
            "if (joins) w[me] = subgroupMax(lane);"
        )
        self.assertEqual(self.tally(0), (2, 0, 0))
        self.assertIn("cannot judge", self.interpret(1, status=1).stderr)

    def test_an_atomic_that_a_later_invocation_may_contend_with_is_unknown(self):
        self.compute(
            "if (me == 0) w[0] = atomicAdd(counter, 1);"
            "if (me == 7 && below) atomicAdd(counter, 1);",
            self.IN_DOUBT + "\nlayout(binding = 2) buffer Counter { int counter; };",
        )
        self.assertEqual(self.tally(1), (0, 0, 2))
        self.assertEqual(self.tally(0), (2, 0, 0))

    def test_a_read_is_unknown_if_a_doubtful_write_may_race_with_it(self):
        self.compute(
            "if (me == 0) w[0] = pair[0]; if (me == 7) pair[int(below)] = 1;",
            self.IN_DOUBT + "\nlayout(binding = 2) buffer Pair { int pair[2]; };",
        )
        self.assertEqual(self.tally(1), (0, 0, 3))
        self.assertEqual(self.tally(2), (2, 0, 0))

    def test_a_doubtful_choice_of_image_spoils_both(self):
        self.compute(
            "imageStore(images[int(below)], ivec2(me, 0), ivec4(1));",
            self.IN_DOUBT + "\nlayout(binding = 2, r32i) uniform iimage2D images[2];",
        )
        self.assertEqual(self.tally(1), (0, 0, 2 * 32 * 32))
        self.assertEqual(self.tally(2), (8, 0, 0))

    def test_a_doubtful_choice_of_pointer_spoils_both(self):
        self.assembly(
            """%size = OpConvertSToF %float %n
            %ratio = OpFDiv %float %three %three_too
            %below = OpFOrdLessThan %bool %ratio %size
            %other_out = OpAccessChain %buffer_int %other %zero
            %chosen = OpSelect %buffer_int %below %out %other_out
            OpStore %chosen %one""",
            "OpDecorate %other DescriptorSet 0\nOpDecorate %other Binding 2",
            """%float = OpTypeFloat 32
            %three = OpConstant %float 3
            %three_too = OpConstant %float 3.0000002
            %other = OpVariable %buffer_block StorageBuffer""",
            "OpCapability VariablePointers",
        )
        self.assertEqual(self.tally(1), (0, 0, 2))
        self.assertEqual(self.tally(2), (1, 0, 0))

    def test_descriptors_that_differ_need_non_uniform(self):
        body = """colour = vec4(0);
            for (int i = 0; i < 2; i++) colour += textureLod(t[%s], vec2(0.1), 0);"""
        images = "layout(binding = 1) uniform sampler2D t[4];"
        self.fragment(body % "i + (column & n)", images)
        self.assertIn("NonUniform", self.interpret(1, status=1).stderr)
        self.assertEqual(self.tally(0)[2], 0)
        self.fragment(body % "nonuniformEXT(i + (column & n))", images)
        self.assertEqual(self.tally(1)[2], 0)

    def test_an_offset_that_not_every_device_has_is_unknown(self):
        self.fragment(
            "colour = textureGatherOffset(t, vec2(0.125), ivec2(n));",
            "layout(binding = 1) uniform sampler2D t;",
        )
        self.assertEqual(self.tally(8), (0, 0, 32))
        self.assertEqual(self.tally(7)[2], 0)

    def test_a_depth_that_the_device_may_ignore_is_unknown(self):
        for mode, unknown in (
            ("layout(early_fragment_tests) in;", 8),
            ("layout(depth_unchanged) out float gl_FragDepth;", 8),
            ("layout(depth_greater) out float gl_FragDepth;", 0),
        ):
            self.fragment("if (column == n) discard; colour = vec4(1); gl_FragDepth = 0.5;", mode)
            self.assertEqual(self.tally(0)[2], unknown, mode)

    def test_an_input_for_each_vertex_is_not_interpolated(self):
        self.fragment(
            "colour = vec4(corners[n], 1, 1, 1);",
            "layout(location = 0) pervertexEXT in float corners[3];",
        )
        self.assertEqual(self.tally(1), (24, 0, 8))

    def test_a_relaxed_derivative_may_lose_its_operand(self):
        self.fragment("colour = vec4(dFdxFine(gl_FragCoord.x + float(n)), 0, 0, 0);")
        self.assertEqual(self.tally(8192), (32, 0, 0))
        module = self.read("s.spv")
        words = struct.unpack(f"<{len(module) // 4}I", module)
        derivative = words[words.index(4 << 16 | 210) + 2]
        note = struct.pack("<3I", 3 << 16 | 71, derivative, 0)
        notes = 4 * words.index(4 << 16 | 71)
        (self.folder / "s.spv").write_bytes(module[:notes] + note + module[notes:])
        self.assertEqual(self.tally(8192)[0], 24)

    def test_relaxed_precision_holds_wherever_it_is_declared(self):
        body = """OpBranch %next
            %next = OpLabel
            %phi = OpPhi %int %n %entry
            %called = OpFunctionCall %int %identity %phi
            %list = OpCompositeConstruct %List %called
            %record = OpCompositeConstruct %Record %zero %list
            OpStore %held %record
            %loaded = OpLoad %Record %held
            %value = OpCompositeExtract %int %loaded 1 0
            OpStore %out %value
            OpReturn
            OpFunctionEnd
            %identity = OpFunction %int None %unary
            %parameter = OpFunctionParameter %int
            %start = OpLabel
            OpReturnValue %parameter
            OpFunctionEnd
            %unused = OpFunction %void None %procedure
            %its_start = OpLabel"""
        declarations = """%unary = OpTypeFunction %int %int
            %List = OpTypeArray %int %one
            %Record = OpTypeStruct %int %List
            %to_Record = OpTypePointer Private %Record
            %held = OpVariable %to_Record Private"""
        for target in "%phi", "%parameter", "%identity", "%list", "%held", "%Record 1", "%Block 0":
            note = f"Op{'Member' * (' ' in target)}Decorate {target} RelaxedPrecision"
            self.assembly(body, note, declarations)
            self.assertEqual(self.tally(1 << 20), (0, 0, 1), target)
            self.assertEqual(self.tally(1 << 10), (1, 0, 0), target)


class Execution(InterpreterTest):
    def test_the_step_limit(self):
        self.compute("for (int i = 0; i != n; i += 2) w[me]++;")
        self.assertIn("steps", self.interpret(1, "--step-limit", 10000, status=1).stderr)
        self.interpret(20, "--step-limit", 10000)
        self.assertEqual(self.numbers()[0], 10)

    def test_phis_take_their_values_at_once(self):
        self.assembly(
            "OpBranch %loop\n%loop = OpLabel\n%a = OpPhi %int %zero %entry %b %loop\n"
            "%b = OpPhi %int %one %entry %a %loop\n%i = OpPhi %int %zero %entry %next %loop\n"
            "%next = OpIAdd %int %i %one\n%more = OpSLessThan %bool %i %n\n"
            "OpLoopMerge %end %loop None\nOpBranchConditional %more %loop %end\n%end = OpLabel\n"
            "OpStore %out %b"
        )
        for swaps in range(3):
            self.interpret(swaps)
            self.assertEqual(self.numbers()[0], 1 - swaps % 2)

    def test_a_quad_meets_again_after_it_diverged(self):
        self.fragment(
            "float x = 0; for (int i = 0; i < column; i++) x += 1.0 + 0.0 * float(n);"
            "if (column == 1) { float unobserved = dFdx(x); }"
            "vec2 p = vec2(x * x, gl_FragCoord.y * (x + 1.0));"
            "colour = vec4(dFdxFine(p), dFdyFine(p.y), fwidthFine(p.y));"
        )
        self.assertEqual(self.tally(0)[2], 0)
        self.assertEqual(self.numbers("f")[8:16], [5, 0.5, 3, 3.5, 5, 0.5, 4, 4.5])

    def test_a_shader_that_needs_too_much_memory_is_refused(self):
        self.compute("int big[30000][30000]; big[n][n] = 1; w[me] = big[n][n];")
        self.assertIn("limit", self.interpret(0, status=1).stderr)
