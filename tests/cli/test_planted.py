"""Each planted fault gives one small finding. `./dev bench planted` has them all in one hunt."""

import shutil
import unittest

from hunt_support import HuntTest, faulty
from support import LAVAPIPE

SMALL = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { ivec4 rows[8]; };
void main() {
    ivec4 row = rows[gl_GlobalInvocationID.x];
    %s;
    rows[gl_GlobalInvocationID.x] = row;
}"""
CASES = " ".join(f"case {n}: row.x += {n}; break;" for n in range(8))
# Many sites, so that a fault is met several times whatever a seed's variants happen to be.
LANES = " + ".join(f"(row + row.yzwx + {n}).{lane}" for n, lane in enumerate("yzwyzw"))


class Planted(HuntTest):
    def hunt(self, shader, target, count, *options):
        self.run_command("hunt", shader, "--target", target, "--out", "found", "--seed", 1,
                         "--count", count, *options)
        report = self.report()
        self.assertNotIn("set_apart", report)
        for finding in report["findings"]:
            self.assertLessEqual(self.size(f"found/{finding['dir']}/reduced.spv"), 60)
            self.assertEqual(self.repro(finding), 0)
        return [(finding["kind"], finding["signature"]) for finding in report["findings"]]

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_two_crashes_in_a_stripped_binary(self):
        self.environment["ASAN_OPTIONS"] = "handle_segv=0"
        found = self.hunt("in.spv", faulty("crash-copy,crash-null"), 12, "--classic")
        self.assertEqual(len(found), 2, found)
        for kind, signature in found:
            self.assertRegex(signature, r"^signal 11 .* in faulty_compiler_stripped\+0x")

    def test_reports_of_sanitizers_and_invalid_output(self):
        found = self.hunt("in.spv", faulty("overrun,overflow,invalid", "sanitized"), 200)
        self.assertEqual([kind for kind, _ in found], ["crash", "crash", "invalid-output"])
        self.assertIn("heap-buffer-overflow", found[0][1])

    def test_a_hang(self):
        shader = self.compile("s.comp", SMALL % f"switch (row.y) {{ {CASES} }}")
        self.assertEqual(self.hunt(shader, faulty("hang"), 1, "--timeout", 2),
                         [("timeout", "OpSwitch")])

    def test_three_miscompilations(self):
        (self.folder / "both").mkdir()
        self.compile("both/a.comp", SMALL % f"if (row.x < 9) row.w = {LANES}")
        self.compile("both/b.comp", SMALL % "row.x = -row.y")
        self.assertEqual(
            self.hunt("both", faulty("wrong-negation,wrong-lane,wrong-branch"), 200),
            [("wrong-result", name)
             for name in ("OpBranchConditional", "OpSNegate", "OpVectorExtractDynamic")])

    def test_a_correct_compiler(self):
        self.assertEqual(self.hunt("in.spv", faulty("none"), 100), [])


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
class Drivers(HuntTest):
    def test_triage_of_a_wrong_picture(self):
        self.write_faulty_driver()
        shader = self.compile("s.frag", """#version 450
            layout(location = 0) out vec4 colour;
            void main() {
                ivec2 at = ivec2(gl_FragCoord.xy);
                colour = vec4((at.x * at.y) & 1, at.x & 1, 0, 1);
            }""")
        self.run_command("triage", shader, "--targets", "targets.json", "--out", "found",
                         "--size", "8x8")
        (finding,) = self.report()["findings"]
        self.assertEqual((finding["kind"], self.repro(finding)), ("wrong-result", 0))
        self.assertIn("OpIMul", finding["signature"])
        self.assertEqual(self.repro(finding, SPVMORPH_COMPILER=str(LAVAPIPE)), 1)
        folder = f"found/{finding['dir']}"
        self.assertNotEqual(self.read(f"{folder}/expected.png"), self.read(f"{folder}/actual.png"))
        self.assertIn(b"EXPECT", self.read(f"{folder}/reduced.amber"))
        self.assertIn(b"    env 'REAL_DRIVER=", self.read(f"{folder}/issue.md"))
        self.run_command("run", f"{folder}/reduced.spv", "--inputs", f"{folder}/inputs.json")

    def test_triage_of_a_shader_that_is_compiled_right(self):
        self.assert_refused(["triage", "in.spv", "--target", f"vulkan={LAVAPIPE}", "--seed", 0,
                             "--out", "found"], "in.spv shows no fault", "its result is right")

    def test_what_the_interpreter_cannot_judge_is_unconfirmed(self):
        self.write_faulty_driver()
        source = SMALL % f"row.x = subgroupAdd(row.y) + {LANES}"
        shader = self.compile("s.comp", source.replace(
            "450", "450\n#extension GL_KHR_shader_subgroup_arithmetic : require"))
        self.run_command("hunt", shader, "--targets", "targets.json", "--target",
                         f"vulkan={LAVAPIPE}", "--out", "found", "--seed", 1, "--count", 120,
                         "--classic", "--pipeline-share", 0)
        report = self.report()
        self.assertEqual(report["findings"], [])
        self.assertEqual({(f["target"], f["standing"], self.repro(f)) for f in report["set_apart"]},
                         {("faulty", "unconfirmed", 0)})
