import json
import signal
import time

from support import ROOT, SHADERS, CommandTest, opcodes

OP_VECTOR_SHUFFLE, OP_LOGICAL_NOT, OP_RETURN = 79, 168, 253
SHRINK = ["shrink", "in.spv", "big.transformations", "-o", "small.spv"]
WITH_TRUE = ((ROOT / "tests/kinds/modules/bare.spvasm").read_text().replace("%entry", "%12")
             .replace("%void =", "%10 = OpTypeBool\n%11 = OpConstantTrue %10\n%void ="))


def copy_of(value, fresh, after=12, opcode=OP_RETURN):
    place = {"baseInstructionResultId": after, "targetInstructionOpcode": opcode}
    return {"addSynonym": {"resultId": value, "synonymType": "COPY_OBJECT",
                           "synonymFreshId": fresh, "insertBefore": place}}


class Shrink(CommandTest):
    def setUp(self):
        super().setUp()
        self.run_command(
            "fuzz",
            "in.spv",
            "-o",
            "big.spv",
            "--seed",
            1,
            "--steps",
            200,
            "--only",
            "vector_shuffle,split_block,add_dead_block,load,outline_function",
        )
        self.shuffles = list(opcodes(self.folder / "in.spv")).count(OP_VECTOR_SHUFFLE)
        self.test = self.write_script(
            "two more shuffles",
            f"""cksum <"$1" >>calls
[ "$(spirv-dis "$1" | grep -c OpVectorShuffle)" -ge {self.shuffles + 2} ]""",
        )

    def test_the_result_is_minimal_replays_and_is_the_same_at_any_number_of_jobs(self):
        self.run_command(*SHRINK, "--", self.test)
        small, calls = self.read("small.spv"), self.read("calls").splitlines()
        self.assertEqual(len(calls), len(set(calls)), "a candidate was tested twice")
        self.assertEqual(
            list(opcodes(self.folder / "small.spv")).count(OP_VECTOR_SHUFFLE), self.shuffles + 2
        )
        self.assertLessEqual(len(self.kinds_in("small.transformations")), 4)
        self.run_command("replay", "in.spv", "small.transformations", "-o", "again.spv", "--strict")
        self.assertEqual(self.read("again.spv"), small)
        self.run_command(*SHRINK, "-j3", "--", self.test)
        self.assertEqual(self.read("small.spv"), small)

    def test_everything_goes_if_the_input_is_interesting(self):
        self.run_command(*SHRINK, "--", "true")
        self.assertEqual(
            (self.read("small.spv"), self.read("small.transformations")), (self.read("in.spv"), b"")
        )

    def test_a_start_that_is_not_interesting_shows_why(self):
        done = self.run_command(*SHRINK, "--", "sh", "-c", "echo no such luck; exit 4", status=1)
        self.assertIn("no such luck", done.stderr)
        self.assertIn("status 4", done.stderr)
        self.assert_refused(
            [*SHRINK, "--timeout", "0.1", "--", "sh", "-c", "sleep 600"], "--timeout"
        )
        self.assert_refused([*SHRINK, "--", "./gone"], "cannot run ./gone")

    def test_an_interruption_keeps_the_best_so_far(self):
        slow = self.write_script("slow", "echo >>calls; [ $(wc -l <calls) -lt 3 ] || sleep 600")
        self.write("calls", "")
        child = self.start_command(*SHRINK, "--timeout", 900, "--", slow)
        while len(self.read("calls")) < 3 and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        self.assertIn("best so far", child.communicate()[1])
        self.assertIn(len(self.kinds_in("small.transformations")), range(1, 200))

    def test_an_added_function_is_reduced_and_the_result_still_means_the_same(self):
        donor = SHADERS / "bitfield_cipher.spv"
        self.run_command("fuzz", "in.spv", "-o", "big.spv", "--seed", 2, "--steps", 300,
                         "--donors", donor, "--only", "add_function,function_call")
        test = self.write_script("test", 'spirv-dis "$1" | grep -q OpBitReverse')
        self.run_command(*SHRINK, "--", test)
        before, after = (len(list(opcodes(self.folder / m))) for m in ("in.spv", "small.spv"))
        self.assertLess(after - before, 14)
        self.run_command("replay", "in.spv", "small.transformations", "-o", "again.spv", "--strict",
                         "--sound", "--audit")
        self.assertEqual(self.read("again.spv"), self.read("small.spv"))

    def test_an_entry_is_bypassed(self):
        """The second copy can as well be one of the original value."""
        self.write("m.spvasm", WITH_TRUE)
        steps = [copy_of(11, 500), copy_of(500, 501)]
        self.write("s.json", json.dumps({"transformation": steps}))
        test = self.write_script("test", 'spirv-dis "$1" | grep -q "%501 ="')
        self.run_command("shrink", "m.spvasm", "s.json", "-o", "small.spv", "--", test)
        self.assertRegex(self.run_command("show", "small.transformations").stdout,
                         r"^ *1 add_synonym result_id=11 .*501.*\n$")

    def test_an_entry_may_name_a_borrowed_id(self):
        """Without the last entry other ids are borrowed, and the copy has no place."""
        callee = """%20 = OpFunction %void None %procedure
            %21 = OpLabel %22 = OpLogicalNot %10 %11 OpReturn OpFunctionEnd"""
        self.write("m.spvasm", WITH_TRUE.replace(
            "OpReturn", "%13 = OpFunctionCall %void %20 OpBranch %14 %14 = OpLabel OpReturn")
            + callee)
        steps = [
            {"inlineFunction": {"functionCallId": 13}},
            copy_of(11, 500, after=901, opcode=OP_LOGICAL_NOT),
            {"addTypeFloat": {"freshId": 900, "width": 32}},
        ]
        self.write("s.json", json.dumps({"transformation": steps}))
        test = self.write_script("test", 'spirv-dis "$1" | grep -q "%500 ="')
        self.run_command("shrink", "m.spvasm", "s.json", "-o", "small.spv", "--", test)
        self.assertEqual(len(self.kinds_in("small.transformations")), 3)
        self.run_command("replay", "m.spvasm", "small.transformations", "-o", "b.spv", "--strict")
        self.assertEqual(self.read("b.spv"), self.read("small.spv"))

    def test_a_chaotic_fault_is_found_again_in_a_small_draw(self):
        """The test accepts all 40 copies, or one in eight of the sets of 2 to 4. No step
        that drops entries leads from the one to the other."""
        self.write("m.spvasm", WITH_TRUE)
        steps = [copy_of(11, 500 + i) for i in range(40)]
        self.write("s.json", json.dumps({"transformation": steps}))
        test = self.write_script("test", """copies=$(spirv-dis "$1" | grep OpCopyObject)
            case $(echo "$copies" | wc -l) in
            40) ;;
            [234]) [ $(($(echo "$copies" | cksum | cut -d " " -f 1) % 8)) = 0 ] ;;
            *) false ;;
            esac""")
        shrink = ["shrink", "m.spvasm", "s.json", "-o", "small.spv"]
        self.run_command(*shrink, "--", test)
        small = self.read("small.spv")
        self.assertIn(len(self.kinds_in("small.transformations")), (2, 3, 4))
        self.run_command("replay", "m.spvasm", "small.transformations", "-o", "b.spv", "--strict",
                         "--sound")
        self.assertEqual(self.read("b.spv"), small)
        self.run_command(*shrink, "-j3", "--", test)
        self.assertEqual(self.read("small.spv"), small)

    def test_an_unsound_entry_may_stay_but_a_fine_one_never_becomes_so(self):
        """Until block 21 is merged into the dead block 20, a load of shared memory there races."""
        self.write(
            "m.spvasm",
            (ROOT / "tests/kinds/modules/bare.spvasm")
            .read_text()
            .replace(
                "%void = OpTypeVoid",
                "%void = OpTypeVoid\n%10 = OpTypeBool\n%11 = OpConstantTrue %10",
            )
            .replace(
                "OpReturn",
                """OpSelectionMerge %22 None
            OpBranchConditional %11 %22 %20
            %20 = OpLabel OpBranch %21
            %21 = OpLabel %23 = OpLogicalNot %10 %11 OpBranch %22
            %22 = OpLabel OpReturn""",
            ),
        )
        self.write("m.facts", '{"fact": [{"blockIsDeadFact": {"blockId": 20}}]}')
        place = {"baseInstructionResultId": 23, "targetInstructionOpcode": 249}
        declarations = [
            {"addTypePointer": {"freshId": 32, "storageClass": 4, "baseTypeId": 10}},
            {"addGlobalVariable": {"freshId": 33, "typeId": 32, "storageClass": 4}},
        ]
        merge = {"mergeBlocks": {"blockId": 21}}
        load = {"load": {"freshId": 34, "pointerId": 33, "instructionToInsertBefore": place}}
        loads = self.write_script("loads", 'spirv-dis "$1" | grep -q OpLoad')
        for steps, load_is_fine in (([merge, load], True), ([load, merge], False)):
            self.write("s.json", json.dumps({"transformation": declarations + steps}))
            done = self.run_command("shrink", "m.spvasm", "s.json", "-o", "small.spv", "--", loads)
            self.assertEqual("merge_blocks" in self.kinds_in("small.transformations"), load_is_fine)
            self.assertEqual("unsound" in done.stderr, not load_is_fine)
