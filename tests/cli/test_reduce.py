"""`reduce`, and the stand-in for spirv-reduce."""

import csv
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

from support import LAVAPIPE, ROOT, SHADERS, SPVMORPH, CommandTest, instructions, opcodes

BUGS = ROOT.parent / "shared" / "bugs"
SPIRV_REDUCE = str(Path(SPVMORPH).parent / "compat" / "spirv-reduce")
REDUCE = ["reduce", "in.spv", "-o", "small.spv"]
OP_UNDEF, OP_FUNCTION, OP_IMUL = 1, 54, 132

DECLARATIONS = """
%void = OpTypeVoid ; %procedure = OpTypeFunction %void ; %bool = OpTypeBool
%uint = OpTypeInt 32 0 ; %int = OpTypeInt 32 1 ; %float = OpTypeFloat 32
%true = OpConstantTrue %bool ; %u0 = OpConstant %uint 0 ; %u1 = OpConstant %uint 1
%u7 = OpConstant %uint 7 ; %local_uint = OpTypePointer Function %uint
"""


def module(body, declarations="", header="", decorations="", functions=""):
    text = f"""OpCapability Shader ; {header} ; OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" ; OpExecutionMode %main LocalSize 1 1 1
        {decorations} ; {DECLARATIONS} ; {declarations}
        %main = OpFunction %void None %procedure ; %entry = OpLabel ; {body} ; OpReturn
        OpFunctionEnd ; {functions}"""
    return text.replace(" ; ", "\n")


def grep(*patterns):
    """A test that wants each pattern somewhere in the assembly, which is one line."""
    wants = "".join(f" | grep -E '{pattern}'" for pattern in patterns)
    return ["sh", "-c", f"spirv-dis --no-header --no-indent \"$0\" | tr '\\n' ' '{wants}"]


class Reductions(CommandTest):
    """Each case needs a reduction that spirv-reduce lacks."""

    def reduced(self, assembly, *patterns):
        self.write("m.spvasm", assembly)
        done = self.run_command("reduce", "m.spvasm", "-o", "out.spv", "--", *grep(*patterns))
        self.assertNotIn("invalid candidate", done.stderr)
        shown = self.run_command("--no-header", "--no-indent", "out.spv", program="spirv-dis")
        return shown.stdout.splitlines()

    def assert_left(self, lines, expected):
        """The opcodes beyond those of an empty shader."""
        names = [next(word for word in line.split() if word.startswith("Op"))[2:] for line in lines]
        for name in ("Capability MemoryModel EntryPoint ExecutionMode TypeVoid TypeFunction "
                     "Function Label Return FunctionEnd").split():
            names.remove(name)
        self.assertEqual(" ".join(names), expected, "\n".join(lines))

    def test_the_header_and_ids(self):
        lines = self.reduced(
            module("%900 = OpExtInst %uint %glsl UMin %u1 %u7",
                   header='OpCapability Int64 ; OpExtension "SPV_KHR_storage_buffer_storage_class"'
                          ' ; %glsl = OpExtInstImport "GLSL.std.450"',
                   decorations='OpName %main "main" ; OpDecorate %900 RelaxedPrecision')
            .replace('"main"', '"main"\nOpEntryPoint GLCompute %main "second"', 1), "Op")
        self.assert_left(lines, "")
        _, version, _, bound = struct.unpack_from("<4I", self.read("out.spv"))
        self.assertEqual((version, bound), (0x10000, 5))

    def test_calls_are_inlined(self):
        callee = """%f = OpFunction %uint None %unary ; %p = OpFunctionParameter %uint
            %a = OpLabel ; OpSelectionMerge %c None ; OpBranchConditional %true %b %c
            %b = OpLabel ; OpBranch %c
            %c = OpLabel ; %n = OpBitCount %uint %p ; OpReturnValue %n ; OpFunctionEnd"""
        lines = self.reduced(
            module("%x = OpNot %uint %u7 ; %y = OpFunctionCall %uint %f %x ; "
                   "%z = OpBitReverse %uint %y", "%unary = OpTypeFunction %uint %uint",
                   functions=callee), "OpBitCount", "OpBitReverse")
        self.assert_left(lines, "TypeInt Constant BitCount BitReverse")

    def test_parameters_and_results_go(self):
        callee = """%f = OpFunction %uint None %binary ; %p = OpFunctionParameter %uint
            %q = OpFunctionParameter %local_uint ; %a = OpLabel ; OpStore %q %p ; OpReturnValue %p
            OpFunctionEnd"""
        lines = self.reduced(
            module("%v = OpVariable %local_uint Function ; %y = OpFunctionCall %uint %f %u7 %v",
                   "%binary = OpTypeFunction %uint %uint %local_uint", functions=callee),
            "OpFunctionCall")
        self.assert_left(lines, "FunctionCall Function Label Return FunctionEnd")

    def test_cases_go_and_a_switch_becomes_an_arm(self):
        switch = module("""OpSelectionMerge %end None ; OpSwitch %u1 %d 1 %a 2 %b 3 %c
            %a = OpLabel ; %x = OpNot %uint %u7 ; OpBranch %b ; %b = OpLabel ; OpBranch %end
            %c = OpLabel ; %y = OpBitCount %uint %u7 ; OpReturn ; %d = OpLabel ; OpBranch %end
            %end = OpLabel""")
        self.assert_left(self.reduced(switch, "OpBitCount"), "TypeInt Constant BitCount")
        lines = self.reduced(switch, "OpSwitch.* 3 %")
        self.assertRegex("\n".join(lines), r"OpSwitch %\w+ %\w+ 3 %\w+\n")

    def test_a_loop_of_one_block_and_an_unreachable_cycle(self):
        lines = self.reduced(module("""OpBranch %loop
            %loop = OpLabel ; %i = OpPhi %uint %u0 %entry %next %loop ; %next = OpBitCount %uint %i
            OpLoopMerge %end %loop None ; OpBranchConditional %true %loop %end
            %lost = OpLabel ; OpLoopMerge %out %lost None ; OpBranchConditional %true %lost %out
            %out = OpLabel ; OpUnreachable ; %end = OpLabel"""), "OpBitCount")
        self.assert_left(lines, "TypeInt Constant BitCount")

    def test_a_store_is_forwarded(self):
        lines = self.reduced(
            module("%v = OpVariable %local_uint Function %u1 ; %x = OpNot %uint %u7 ; "
                   "OpStore %v %x ; %y = OpLoad %uint %v ; %z = OpBitCount %uint %y"),
            "OpNot", "OpBitCount %uint %[0-9]")
        self.assert_left(lines, "TypeInt Constant Not BitCount")

    def test_a_buffer_becomes_a_local(self):
        lines = self.reduced(
            module("%p = OpAccessChain %to_uint %data %u1 ; OpStore %p %u7",
                   "%Data = OpTypeStruct %float %uint ; %to_data = OpTypePointer Uniform %Data ; "
                   "%to_uint = OpTypePointer Uniform %uint ; %data = OpVariable %to_data Uniform",
                   decorations="OpDecorate %Data BufferBlock ; OpMemberDecorate %Data 0 Offset 0 ; "
                   "OpMemberDecorate %Data 1 Offset 4 ; OpDecorate %data DescriptorSet 0 ; "
                   "OpDecorate %data Binding 0"), "OpStore")
        self.assert_left(lines, "TypeInt Constant TypePointer Variable Store")
        self.assertIn("%uint_0 = OpConstant %uint 0", lines)

    def test_types_are_unwrapped_shortened_and_narrowed(self):
        types = """%long = OpTypeInt 64 1 ; %vector = OpTypeVector %long 4
            %array = OpTypeArray %vector %u7 ; %struct = OpTypeStruct %float %array %bool
            %pointer = OpTypePointer Function %struct ; %null = OpConstantNull %struct"""
        store = module("%v = OpVariable %pointer Function ; OpStore %v %null", types,
                       header="OpCapability Int64")
        lines = self.reduced(store, "OpStore")
        self.assertEqual(len(lines), 15, lines)
        lines = self.reduced(store, "OpStore", "OpTypeVector", "OpTypeArray")
        self.assertIn("%v2uint = OpTypeVector %uint 2", lines)
        self.assertIn("%_arr_v2uint_uint_2 = OpTypeArray %v2uint %uint_2", lines)

    def test_constants_are_frozen_and_operands_dropped(self):
        lines = self.reduced(
            module("%v = OpVariable %local_uint Function %u1 ; OpStore %v %spec Volatile|Aligned 4",
                   "%spec = OpSpecConstant %uint 9", decorations="OpDecorate %spec SpecId 1"),
            "OpStore")
        self.assertRegex("\n".join(lines), r"OpVariable %\w+ Function\nOpStore %\d+ %uint_0\n")

    def test_one_of_two_equal_statements_goes(self):
        barrier = "OpMemoryBarrier %u1 %semantics"
        lines = self.reduced(
            module(f"{barrier} ; OpControlBarrier %u2 %u2 %semantics ; {barrier}",
                   "%u2 = OpConstant %uint 2 ; %semantics = OpConstant %uint 72"),
            "OpControlBarrier.*OpMemoryBarrier")
        self.assertEqual(sum("OpMemoryBarrier" in line for line in lines), 1, lines)

    def test_an_invalid_module(self):
        wrong = module("%x = OpNot %uint %u7 ; %y = OpIAdd %float %x %u1 ; %z = OpNot %uint %x")
        self.write("m.spvasm", wrong)
        test = ["sh", "-c", 'spirv-val "$0" 2>&1 | grep -q "Expected int scalar or vector type as"']
        self.assert_refused(["reduce", "m.spvasm", "-o", "out.spv", "--", *test], "--no-validate")
        self.run_command("reduce", "m.spvasm", "-o", "out.spv", "--no-validate", "--", *test)
        self.assertLessEqual(len(list(opcodes(self.folder / "out.spv"))), 14)

    def test_a_module_that_does_not_fit_the_grammar(self):
        strange = struct.pack("<I", 1 << 16 | 0xFFF0)
        self.write("m.spv", self.read("in.spv") + strange)
        test = ["sh", "-c", 'spirv-dis "$0" 2>&1 | grep -q "Invalid opcode"']
        self.run_command("reduce", "m.spv", "-o", "out.spv", "--no-validate", "--", *test)
        self.assertEqual(self.read("out.spv")[20:], strange)


class Search(CommandTest):
    def test_no_candidate_is_tested_twice_and_jobs_change_nothing(self):
        test = self.write_script(
            "test", 'cksum <"$1" >>calls; spirv-dis "$1" | grep -A999 OpIMul | grep -q OpLoopMerge')
        self.run_command(*REDUCE, "--", test)
        small, calls = self.read("small.spv"), self.read("calls").splitlines()
        self.assertEqual(len(calls), len(set(calls)))
        self.assertLess(len(list(opcodes(self.folder / "small.spv"))), 30)
        self.assert_valid("small.spv", "--target-env", "vulkan1.1")
        self.write("calls", "")
        self.run_command(*REDUCE, "-j4", "--", test)
        self.assertEqual(self.read("small.spv"), small)
        calls = self.read("calls").splitlines()
        self.assertEqual(len(calls), len(set(calls)))

    def test_each_test_has_a_fresh_scratch_folder(self):
        test = self.write_script(
            "test", '[ "$(ls "$TMPDIR")" = candidate.spv ] || touch spoilt; touch "$TMPDIR/litter"')
        self.run_command(*REDUCE, "--", test)
        self.assertFalse((self.folder / "spoilt").exists())

    def test_a_timeout_ends_the_whole_group(self):
        test = self.write_script("test", """[ -e started ] || { touch started; exit 0; }
            [ -e child ] && exit 0; sleep 600 & echo $! >child; wait""")
        done = self.run_command(*REDUCE, "--timeout", 1, "--", test)
        self.assertIn("ran past --timeout", done.stderr)
        state = Path(f"/proc/{int(self.read('child'))}/stat")
        self.assertTrue(not state.exists() or state.read_text().split()[2] == "Z")

    def test_not_even_a_kill_loses_the_best_so_far(self):
        test = self.write_script("test", """echo >>calls; [ $(wc -l <calls) -lt 3 ] && exit 0
            while [ -d /proc/$PPID ] && [ ! -e over ]; do sleep 0.05; done""")
        self.write("calls", "")
        child = self.start_command(*REDUCE, "--", test)
        while len(self.read("calls")) < 3 and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGKILL)
        child.communicate()
        self.write("over", "")
        self.assertLess(len(self.read("small.spv")), len(self.read("in.spv")))
        while list((self.folder / "tmp").iterdir()):
            time.sleep(0.02)
        self.assert_valid("small.spv")

    def test_what_cannot_start_says_why(self):
        done = self.run_command(*REDUCE, "--", "sh", "-c", "echo no such luck; exit 4", status=1)
        self.assertRegex(done.stderr, "no such luck\n.*in.spv is not interesting.*status 4")
        self.assert_refused([*REDUCE, "--", "./gone"], "cannot run ./gone")
        self.run_command("reduce", "in.spv", "-o", "in.spv", "--", "true", status=2)
        self.run_command(*REDUCE, "--size", "4x4", "--", "true", status=2)


class KeepDefined(CommandTest):
    def test_every_candidate_is_defined(self):
        test = self.write_script("test", f"""
            "{SPVMORPH}" run "$1" --inputs inputs.json >/dev/null || touch undefined
            spirv-dis "$1" | grep -q OpIMul""")
        self.run_command(*REDUCE, "--keep-defined", "--size", "4x4", "--save-inputs", "inputs.json",
                         "--", test)
        self.assertFalse((self.folder / "undefined").exists())
        left = list(opcodes(self.folder / "small.spv"))
        self.assertIn(OP_IMUL, left)
        self.assertNotIn(OP_UNDEF, left)
        self.assertLess(len(left), 30)

    def test_values_that_were_seen_take_the_place_of_code(self):
        """Only the right constant keeps this result."""
        shader = SHADERS / "folded_quilt.spv"
        self.run_command("run", shader, "--size", "1x1", "--raw", "expected")
        test = self.write_script(
            "test", f'"{SPVMORPH}" run "$1" --size 1x1 --raw /dev/stdout | cmp - expected')
        self.run_command("reduce", shader, "-o", "small.spv", "--keep-defined", "--size", "1x1",
                         "--", test)
        self.assertLess(len(list(opcodes(self.folder / "small.spv"))), 24)

    def test_an_undefined_start_is_refused(self):
        self.write("m.spvasm", module("%x = OpUDiv %uint %u1 %u0"))
        done = self.run_command("reduce", "m.spvasm", "-o", "out.spv", "--keep-defined", "--",
                                "true", status=1)
        self.assertIn("m.spvasm: undefined behaviour", done.stderr)

    @unittest.skipUnless(LAVAPIPE and BUGS.is_dir(), "needs lavapipe and ../shared")
    def test_a_real_miscompilation(self):
        inputs = ["--bind", f"0:0={SHADERS / 'params.bin'}",
                  "--bind", f"0:1={SHADERS / 'words.bin'}"]
        test = self.write_script("test", f"""
            "{SPVMORPH}" run "$1" --inputs inputs.json --compare --icd {LAVAPIPE} | grep differs""")
        shader = BUGS / "lavapipe-divergent-loop.spv"
        if "22.3.6" not in self.run_command("run", shader, "--icd", LAVAPIPE).stdout:
            self.skipTest("needs lavapipe 22.3.6")
        self.run_command("reduce", shader, "-o", "small.spv", "--keep-defined", *inputs,
                         "--save-inputs", "inputs.json", "--", test)
        self.assertLessEqual(len(list(opcodes(self.folder / "small.spv"))), 80)
        self.run_command("run", "small.spv", *inputs)


class Compat(CommandTest):
    def reduce(self, *arguments, status=0):
        return self.run_command(*arguments, program=SPIRV_REDUCE, status=status)

    def test_the_test_goes_to_the_shell_and_candidates_stay(self):
        self.reduce("in.spv", "-o", "out.spv", "--temp-file-prefix=t", "--step-limit=3", "--",
                    "true", "&&", "test", "-s")
        names = sorted(path.name for path in self.folder.glob("t0*"))
        self.assertEqual(names, [f"t000{step}.spv" for step in range(4)])
        self.assertEqual(self.read("t0000.spv"), self.read("in.spv"))
        self.assertEqual(self.read("t0003.spv"), self.read("out.spv"))

    def test_only_the_target_function_changes(self):
        def functions(name):
            found = {}
            for opcode, words in instructions(self.folder / name):
                if opcode == OP_FUNCTION:
                    body = found[words[1]] = []
                if found:
                    body.append((opcode, words))
            return found

        before = functions("in.spv")
        target = max(before, key=lambda id: len(before[id]))
        self.reduce("in.spv", "-o", "out.spv", f"--target-function={target}", "true")
        after = functions("out.spv")
        self.assertLess(len(after.pop(target)), 10)
        del before[target]
        self.assertEqual(after, before)

    def test_exit_statuses(self):
        self.reduce("--help")
        self.reduce("--version")
        for arguments in (["false"], ["--target-function=9999", "true"], ["--bogus", "true"], []):
            self.reduce("in.spv", "-o", "out.spv", *arguments, status=1)
        self.assertFalse((self.folder / "out.spv").exists())
        self.reduce("in.spv", "-o", "out.spv", "--fail-on-validation-error", "--skip-block-layout",
                    "true")


@unittest.skipUnless(BUGS.is_dir(), "../shared is not here")
class RealFaults(CommandTest):
    def test_results_are_no_larger_than_the_peers(self):
        rows = csv.DictReader((BUGS / "index.tsv").read_text().splitlines(), delimiter="\t")
        for row in rows:
            if row["bug"] not in ("opt-return-type", "cross-assert", "cross-undeclared"):
                continue
            bug, original = BUGS / row["bug"], BUGS.parent / "references" / row["input"]
            test = [BUGS / "interesting", row["kind"], row["pattern"]]
            if subprocess.run([*test, f"{bug}.spv"]).returncode:
                self.skipTest("needs Debian 12's compilers")
            with self.subTest(row["bug"]):
                self.run_command("reduce", f"{bug}.spv", "-o", "a.spv", "--", *test)
                self.run_command("shrink", original, f"{bug}.transformations", "-o", "b.spv", "--",
                                 *test)
                sizes = [len(list(opcodes(self.folder / m))) for m in ("a.spv", "b.spv", original)]
                self.assertLessEqual(sizes[0], int(row["reduce_instructions"]))
                self.assertLessEqual(sizes[1] - sizes[2], int(row["shrink_added"]))
