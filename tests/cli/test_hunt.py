"""Hunts with stand-in compilers that have planted faults. Each is run as `-O IN -o OUT`."""

import json
import shutil
import signal
import subprocess
import time

from support import SPVMORPH, CommandTest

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
        script = next(self.folder.glob(f"*/{finding['dir']}/repro.sh"))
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
        self.assertEqual(report["findings"][1]["signature"], "can't fold _ in _; $(touch hacked)")
        self.assertTrue(listing.startswith("3 findings in 60 variants."))

        (self.folder / "found").rename(self.folder / "moved here")
        mended = self.write_script("mended", 'cp "$2" "$4"')
        for finding in report["findings"]:
            self.assertEqual(set(finding), {"target", "kind", "signature", "count", "dir"})
            self.assertEqual(finding["target"], self.target)
            self.assertEqual(
                [
                    self.repro(finding),
                    self.repro(finding, SPVMORPH_COMPILER=mended),
                    self.repro(finding, SPVMORPH_COMPILER="/no/such"),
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

    def hunt_one_fault(self, fault, *options, status=0):
        """With a compiler that has the fault on all but the original."""
        body = f'cmp -s "$2" {self.folder}/in.spv || {{ {fault}; }}; cp "$2" "$4"'
        return self.hunt(body, "--count", 2, "-j", 1, *options, status=status)

    def test_what_is_no_fault_is_no_finding(self):
        def on_calls(last):
            return f"echo >>calls; [ $(wc -l <calls) -gt {last} ] || kill -SEGV $$"

        for fault in (on_calls(1), on_calls(3), "echo 'error: that is not supported'; exit 1"):
            with self.subTest(fault):
                self.write("calls", "")
                self.hunt_one_fault(fault)
                self.assertEqual(self.report()["findings"], [])
        self.assertEqual(len(list(self.folder.glob("found/intermittent/*/variant.spv"))), 1)
        self.assertIn(
            "over time or memory: 2", self.hunt_one_fault("sleep 600", "--timeout", 2).stderr
        )

    def test_a_crash_in_any_guise_is_one_and_its_script_knows_it_from_others(self):
        guises = [
            "echo 'opt: a.c:1: void fold(): Assertion !unsupported failed.'; kill -ABRT $$",
            "echo 'opt: a.c:1: void peel(): Assertion !unsupported failed.'; kill -ABRT $$",
            'echo "SUMMARY: AddressSanitizer: heap-use-after-free on ${2##*/}"; exit 1',
            "exit 139",
            "kill -BUS $$",
        ]
        others = [self.write_script(f"other{n}", guise) for n, guise in enumerate(guises)]
        for guise, same in zip(guises, others):
            with self.subTest(guise):
                shutil.rmtree(self.folder / "found", ignore_errors=True)
                self.hunt_one_fault(guise)
                (finding,) = self.report()["findings"]
                self.assertEqual(finding["kind"], "crash")
                for other in others:
                    self.assertEqual(
                        self.repro(finding, SPVMORPH_COMPILER=other), int(other != same)
                    )

    def test_a_target_that_breaks_down_ends_the_hunt_without_a_finding(self):
        body = """echo >>calls; [ $(wc -l <calls) -lt 4 ] || { echo "error: disk full"; exit 1; }
            cp "$2" "$4\""""
        self.assertIn("no longer passes in.spv", self.hunt(body, "-j", 1, status=1).stderr)
        self.assertEqual(self.report()["findings"], [])

    def test_glsl_that_does_not_compile_is_a_finding(self):
        cross = self.write_script(
            "cross",
            HAS + """
            printf '#version 450\\nvoid main() {\\n' >"$4"
            has OpCopyObject && echo "_$$ = 1;" >>"$4"
            echo } >>"$4\"""",
        )
        self.run_command(
            "hunt",
            "in.spv",
            "--target",
            f"spirv-cross={cross}",
            "--out",
            "found",
            "--seed",
            1,
            "--count",
            6,
        )
        (finding,) = self.report()["findings"]
        self.assertEqual(
            (finding["kind"], finding["signature"], self.repro(finding)),
            ("invalid-output", "_ : undeclared identifier", 0),
        )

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

    def test_an_interrupted_shrink_is_kept_and_a_later_hunt_finishes_it(self):
        """The compiler stalls on the first candidate that the shrinker gives it."""
        body = """cmp -s "$2" in.spv && exec cp "$2" "$4"
            echo >>calls; [ $(wc -l <calls) -eq 3 ] && sleep 600; kill -SEGV $$"""
        self.write("calls", "")
        arguments = [
            "hunt",
            "in.spv",
            "--target",
            "spirv-opt=" + self.write_script("opt", body),
            "--out",
            "found",
            "-j",
            1,
            "--timeout",
            900,
            "--count",
            1,
            "--seed",
            1,
        ]
        child = self.start_command(*arguments)
        while len(self.read("calls")) < 3 and child.poll() is None:
            time.sleep(0.02)
        second = subprocess.run(
            [SPVMORPH, *map(str, arguments)], cwd=self.folder, capture_output=True
        )
        self.assertIn(b"another hunt is using this folder", second.stderr)
        child.send_signal(signal.SIGINT)
        self.assertIn("shrinking was cut short", child.communicate()[0])
        self.assertEqual((child.returncode, len(self.report()["findings"])), (0, 1))

        self.assertIn("needs 1 transformation,", self.run_command(*arguments).stdout)
        shutil.rmtree(self.folder / "found" / "findings")
        self.run_command(*arguments)
        self.assertEqual(len(list(self.folder.glob("found/findings/*/repro.sh"))), 1)

    def test_the_real_compilers_run_on_the_built_in_shaders(self):
        self.run_command(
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
        )
        self.assertEqual(self.report()["variants"], 4)
        for finding in self.report()["findings"]:
            self.assertEqual(self.repro(finding), 0)
