"""Hunts with stand-in compilers that have planted faults. Each is run as `-O IN -o OUT`."""

import json
import signal
import subprocess
import time

from support import CommandTest

# The input has none of the three, and variants soon do.
HAS = 'has() { spirv-dis "$module" | grep -q "$1"; }\nmodule=$2\n'
PLANTED = HAS + """
has OpCopyObject && kill -SEGV $$
has OpConstantNull && { echo "error: line $$: can't fold '%$$' in $2; \\$(touch hacked)"; exit 1; }
has OpULessThanEqual && { head -c 20 "$2" >"$4"; exit; }
cp "$2" "$4"
"""


class Hunt(CommandTest):
    def hunt(self, body, *options, name="it's a $(compiler)", status=0):
        self.target = "spirv-opt=" + self.write_script(name, body)
        return self.run_command(
            "hunt",
            "in.spv",
            "--target",
            self.target,
            "--out",
            "found",
            "--seed",
            1,
            *options,
            status=status,
        )

    def report(self):
        return json.loads(self.run_command("report", "found", "--json").stdout)

    def repro(self, finding, **environment):
        script = self.folder / "moved here" / finding["dir"] / "repro.sh"
        return subprocess.run(
            [script], cwd="/", env={**self.environment, **environment}, capture_output=True
        ).returncode

    def test_each_planted_fault_gives_one_small_finding_that_reproduces(self):
        listing = self.hunt(PLANTED, "--count", 60, "-j", 2).stdout
        report = self.report()
        self.assertEqual(report["variants"], 60)
        self.assertEqual(
            [finding["kind"] for finding in report["findings"]],
            ["crash", "error", "invalid-output"],
        )
        self.assertEqual(
            report["findings"][1]["signature"], "can't fold _ in _; $(touch hacked)"
        )
        self.assertTrue(listing.startswith("3 findings in 60 variants."))

        (self.folder / "found").rename(self.folder / "moved here")
        mended = self.write_script("mended", 'cp "$2" "$4"')
        for finding in report["findings"]:
            self.assertEqual(set(finding), {"target", "kind", "signature", "count", "dir"})
            self.assertEqual(finding["target"], self.target)
            self.assertEqual(
                [
                    self.repro(finding),
                    self.repro(finding, COMPILER=mended),
                    self.repro(finding, COMPILER="/no/such"),
                ],
                [0, 1, 2],
            )
            folder = f"moved here/{finding['dir']}"
            self.assertLessEqual(len(self.kinds_in(f"{folder}/reduced.transformations")), 12)
            for name in ("variant", "reduced"):
                self.run_command(
                    "replay",
                    f"{folder}/original.spv",
                    f"{folder}/{name}.transformations",
                    "-o",
                    "again.spv",
                    "--strict",
                    "--sound",
                )
                self.assertEqual(self.read("again.spv"), self.read(f"{folder}/{name}.spv"))
        self.assertEqual(list(self.folder.rglob("hacked")), [])

    def test_a_correct_compiler_gives_no_finding_and_a_second_hunt_adds_up(self):
        self.assertEqual(
            self.hunt('cp "$2" "$4"', "--count", 10).stdout, "No findings in 10 variants.\n"
        )
        self.hunt('cp "$2" "$4"', "--count", 5)
        self.assertEqual(self.report(), {"variants": 15, "findings": []})

    def test_what_is_no_fault_is_no_finding(self):
        once = "[ -e once ] || { touch once; kill -SEGV $$; }"
        for fault in (once, "sleep 600", "echo 'error: that is not supported'; exit 1"):
            with self.subTest(fault):
                self.hunt(
                    f'cmp -s "$2" in.spv || {{ {fault}; }}; cp "$2" "$4"',
                    "--count",
                    2,
                    "--timeout",
                    1,
                )
                self.assertEqual(self.report()["findings"], [])

    def test_a_target_that_is_missing_or_always_fails_stops_the_hunt(self):
        self.assert_refused(
            ["hunt", "--target", "spirv-opt=./gone", "--out", "found"], "./gone: no such program"
        )
        done = self.hunt("echo 'error: no licence'; exit 1", status=1)
        self.assertIn("passes none of the shaders", done.stderr)
        self.assertIn("no licence", done.stderr)
        self.assertFalse((self.folder / "found").exists())

    def test_a_folder_is_searched_and_a_shader_that_fails_as_it_is_is_set_aside(self):
        (self.folder / "more" / "deep").mkdir(parents=True)
        self.write("more/broken.spv", "not a module")
        self.run_command("fuzz", "in.spv", "-o", "more/deep/odd.spv", "--seed", 1)
        done = self.hunt(
            'cmp -s "$2" more/deep/odd.spv && exit 1; cp "$2" "$4"', "more", "--count", 12
        )
        self.assertIn("passing over more/broken.spv", done.stderr)
        self.assertIn("more/deep/odd.spv is set aside", done.stderr)
        self.assertEqual(self.report(), {"variants": 12, "findings": []})

    def test_an_interruption_keeps_the_findings(self):
        compiler = self.write_script(
            "compiler", HAS + 'has OpCopyObject && kill -SEGV $$; cp "$2" "$4"'
        )
        child = self.start_command(
            "hunt", "in.spv", "--target", f"spirv-opt={compiler}", "--out", "found"
        )
        while not list(self.folder.glob("found/findings/*/repro.sh")) and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        self.assertIn("1 finding in", child.communicate()[0])
        self.assertEqual((child.returncode, len(self.report()["findings"])), (0, 1))

    def test_the_real_compilers_pass_the_built_in_shaders(self):
        done = self.run_command(
            "hunt",
            "--target",
            "spirv-opt",
            "--target",
            "spirv-cross",
            "--out",
            "found",
            "--seed",
            2,
            "--count",
            4,
            "--time",
            5,
        )
        self.assertNotIn("set aside", done.stderr)
        self.assertGreater(self.report()["variants"], 0)
