"""Hunts with stand-in compilers that have planted faults. Each is run as `-O IN -o OUT`."""

import json
import os
import pty
import shutil
import signal
import subprocess
import time

from hunt_support import HuntTest, is_running
from support import SPVMORPH

# The input has none of the three, and variants soon do.
HAS = 'has() { case $text in *"$1"*) ;; *) false ;; esac; }\ntext=$(spirv-dis "$2")\n'
PLANTED = HAS + """
has OpCopyObject && kill -SEGV $$
has OpConstantNull && { echo "error: line $$: can't fold '%$$' in $2; \\$(touch hacked)"; exit 1; }
has OpULessThanEqual && { head -c 20 "$2" >"$4"; exit; }
cp "$2" "$4"
"""
LOOP = "#version 450\nvoid main() { while (false) {} }"


class Hunt(HuntTest):
    def hunt(self, body, *options, name="it's a $(compiler)", status=0):
        self.target = "spirv-opt=" + self.write_script(name, body)
        return self.run_command("hunt", "in.spv", "--target", self.target, "--opt-flags=-O",
                                "--out", "found", "--seed", 1, *options, status=status)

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
            self.assertLessEqual(len(self.kinds_in(f"{folder}/shrunk.transformations")), 12)
            self.assertLessEqual(self.size(f"{folder}/reduced.spv"), 20)
            for name in ("variant", "shrunk"):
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
        """With a compiler that has the fault on every module with OpCopyObject."""
        body = f'{HAS}has OpCopyObject && {{ {fault}; }}; cp "$2" "$4"'
        return self.hunt(body, "--count", 4, "-j", 1, *options, status=status)

    def test_an_answer_of_not_supported_is_counted_and_no_finding(self):
        self.hunt_one_fault("echo 'error: copies are not supported'; exit 1")
        self.assertEqual(self.report(), {"variants": 4, "findings": []})
        self.assertIn(b"skipped: copies are not supported", self.read("found/report.html"))

    def test_an_intermittent_fault_is_kept_apart_with_its_rate(self):
        done = self.hunt_one_fault(
            "echo >>calls; [ $(($(wc -l <calls) % 2)) = 0 ] || { echo 'error: odd'; exit 1; }")
        report = self.report()
        (fault,) = report["set_apart"]
        self.assertEqual((report["findings"], fault["standing"], fault["hits"], fault["runs"]),
                         ([], "intermittent", 5, 10))
        self.assertIn("Intermittent, in 5 of 10 runs", done.stdout)
        self.assertTrue((self.folder / "found" / fault["dir"] / "variant.spv").exists())

    def test_a_sure_finding_stays_one_if_its_reduced_module_is_less_sure(self):
        self.hunt_one_fault("""echo >>calls
            [ $(wc -c <"$2") -lt 1000 ] && [ $(($(wc -l <calls) % 5)) = 0 ] ||
            { echo 'error: odd'; exit 1; }""")
        (finding,) = self.report()["findings"]
        self.assertEqual([self.repro(finding) for _ in range(5)], [0] * 5)

    def test_output_that_is_only_beyond_spvmorph_is_no_finding(self):
        newer = bytearray(self.read("in.spv"))
        newer[24:28] = (9999).to_bytes(4, "little")  # Its first capability.
        self.write("newer.spv", bytes(newer))
        self.hunt_one_fault('exec cp newer.spv "$4"')
        self.assertIn(b"limits or grammar", self.read("found/report.html"))
        self.write_script("spirv-val", ":")
        self.hunt_one_fault('head -c 20 "$2" >"$4"; exit')
        self.assertIn(b"spirv-val accepts the output", self.read("found/report.html"))
        self.assertEqual(self.report(), {"variants": 8, "findings": []})

    def test_an_issue_has_both_ends_of_a_long_log_and_is_plain_text(self):
        self.hunt_one_fault("printf '\\033[1m\\377\\n'; seq 100; echo 'error: last'; exit 1")
        (finding,) = self.report()["findings"]
        self.assertRegex(self.read(f"found/{finding['dir']}/issue.md").decode(),
                         r"(?s)    \\x1b\[1m\\xff\n.*more is in.*    error: last")

    def test_a_hang_under_a_wrapper_keeps_its_limit_and_leaves_nothing_running(self):
        script = self.write_script("slow", """spirv-dis "$1" | grep -q OpLoopMerge || exit 0
            timeout 600 sh -c 'echo $$ >>pids; exec sleep 5'; :""")
        self.run_command("triage", self.compile("s.comp", LOOP), "--target", f"cmd={script} {{in}}",
                         "--timeout", 0.7, "--out", "found")
        self.assertFalse(any(map(is_running, self.read("pids").decode().split())))
        self.run_command("retest", "found", "--bisect", status=1)
        self.run_command("retest", "found", "--bisect", "--program",
                         self.write_script("stuck", "sleep 600"), status=125)

    def test_a_timeout_that_only_large_modules_show_is_no_finding(self):
        body = '[ $(wc -c <"$2") -gt $(($(wc -c <in.spv) + 100)) ] && sleep 600; cp "$2" "$4"'
        self.write("targets.json", json.dumps([{
            "target": "spirv-opt=" + self.write_script("slow", body), "arguments": ["-O"],
            "timeout": 0.5}]))
        self.run_command("hunt", "in.spv", "--targets", "targets.json", "--out", "found",
                         "--count", 1, "--time", 1, "--seed", 1)
        self.assertEqual(self.report(), {"variants": 1, "findings": []})
        self.assertIn(b"no small case takes as long", self.read("found/report.html"))

    def test_the_ignore_list_the_cap_and_the_flag_for_ci(self):
        # A silent crash would cost a run of gdb each time.
        body = PLANTED.replace("kill -SEGV $$", "echo 'error: a copy' && exit 1")
        self.write("ignore.txt", "\ufeff# known\r\n\r\n  can't fold \r\na copy\r\n")
        self.hunt(body, "--count", 60, "--ignore", "ignore.txt", "--max-findings", 1,
                  "--fail-on-findings", status=1)
        (finding,) = self.report()["findings"]
        self.assertEqual(finding["kind"], "invalid-output")
        self.write("all.txt", "can't fold\na copy\n" + finding["signature"])
        self.hunt(body, "--count", 2, "--ignore", "all.txt", "--fail-on-findings")
        done = self.hunt(body, "--count", 9, "--max-findings", 1)
        self.assertIn("--max-findings (1)", done.stderr)
        self.assertEqual(len(self.report()["findings"]), 1)
        shutil.rmtree(self.folder / "found")
        self.hunt('cp "$2" "$4"', "--count", 2, "--fail-on-findings")
        self.write("ignore.txt", "signal".encode("utf-16"))
        self.assertIn("UTF-16", self.hunt("", "--ignore", "ignore.txt", status=1).stderr)

    def test_a_list_of_passes_is_cut_down_with_the_finding(self):
        body = """for word; do case $word in --ccp) ccp=1 ;; --ssa-rewrite) ssa=1 ;; esac; done
            [ "$ccp$ssa" = 11 ] && { echo 'error: they clash'; exit 1; }
            shift $(($# - 3)); cp "$1" "$3\""""
        self.run_command("hunt", "in.spv", "--target", "spirv-opt=" + self.write_script("o", body),
                         "--out", "found", "--seed", 1, "--count", 80)
        (finding,) = self.report()["findings"]
        record = json.loads(self.read(f"found/{finding['dir']}/finding.json"))
        self.assertEqual(sorted(record["target"]["arguments"]), ["--ccp", "--ssa-rewrite"])
        self.assertEqual(self.repro(finding), 0)

    def test_a_target_has_its_own_environment_and_arguments(self):
        body = '[ "$MODE $1" = "a b --in=$2" ] && spirv-dis "$2" | grep OpCopyObject && exit 3; :'
        command = "cmd=" + self.write_script("x=y", body)
        words = ["--in={in}", "{in}"]
        self.write("targets.json", json.dumps({"targets": [
            {"name": "plain", "target": command, "arguments": words},
            {"name": "debug", "target": command, "arguments": words, "environment": {"MODE": "a b"}}
        ]}))
        self.run_command("hunt", "in.spv", "--targets", "targets.json", "--out", "found",
                         "--count", 4, "--seed", 1)
        self.assertTrue(self.report()["findings"])
        for finding in self.report()["findings"]:
            self.assertEqual((finding["target"], self.repro(finding)), ("debug", 0))
            self.assertIn(b"MODE=a b", self.read(f"found/{finding['dir']}/issue.md"))

    def test_a_bad_file_of_targets_is_named(self):
        for content, cause in (("{", "invalid JSON"), ("{}", '"targets"'),
                               ('[{"target": "gcc"}]', "target 1: unknown target"),
                               ('[{"target": "vulkan", "env": {}}]', 'unknown key "env"'),
                               ('[{"target": "vulkan", "timeout": "5"}]', '"timeout" must be'),
                               ('[{"target": "spirv-opt=./gone", "device": 0}]', "no such")):
            self.write("t.json", content)
            self.assert_refused(["hunt", "--targets", "t.json", "--out", "found"], "t.json", cause)

    def test_a_crash_in_any_guise_is_one_and_its_script_knows_it_from_others(self):
        guises = [
            "echo 'opt: a.c:1: void fold(): Assertion !unsupported failed.'; kill -ABRT $$",
            "echo 'opt: a.c:1: void peel(): Assertion !unsupported failed.'; kill -ABRT $$",
            'echo "SUMMARY: AddressSanitizer: heap-use-after-free on ${2##*/}"; exit 1',
            "echo 'thread main panicked at src/front.rs:9:1:'; exit 101",
            "echo 'thread main panicked at src/back.rs:9:1:'; exit 101",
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
                    self.assertEqual(self.repro(finding, SPVMORPH_COMPILER=other),
                                     0 if other == same else 2)

    def test_a_target_that_breaks_down_ends_the_hunt_without_a_finding(self):
        body = """echo >>calls; [ $(wc -l <calls) -lt 5 ] || { echo "error: no licence"; exit 1; }
            cp "$2" "$4\""""
        self.assertIn("no longer passes", self.hunt(body, "-j", 1, status=1).stderr)
        self.assertEqual(self.report()["findings"], [])

    def test_a_fault_of_the_original_is_reported_once_as_that(self):
        done = self.hunt(HAS + 'has OpLoopMerge && exit 7; cp "$2" "$4"', "--count", 50)
        (finding,) = self.report()["findings"]
        self.assertEqual((finding["count"], self.repro(finding)), (1, 0))
        self.assertIn("the original shows it", done.stdout)

    def test_glsl_that_does_not_compile_or_does_nothing_is_a_finding(self):
        cross = self.write_script(
            "cross",
            HAS + """
            printf '#version 450\\nvoid main() {\\n' >"$4"
            has OpCopyObject && echo "_$$ = 1;" >>"$4"
            echo } >>"$4\"""",
        )
        self.run_command("hunt", "in.spv", "--target", f"spirv-cross={cross}", "--cross-flags=-V",
                         "--out", "found", "--seed", 1, "--count", 6)
        finding, lost_code = self.report()["findings"]
        self.assertEqual(lost_code["kind"], "wrong-result")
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
            'cmp -s "$2" more/deep/odd.spv && echo unsupported && exit 1; cp "$2" "$4"',
            "more", "--count", 12
        )
        self.assertIn("passing over more/broken.spv", done.stderr)
        self.assertIn("more/deep/odd.spv is set aside", done.stderr)
        self.assertEqual(self.report(), {"variants": 12, "findings": []})

    def stall_in_a_search(self):
        """Gives a hunt that has stored a finding, and whose compiler then hangs once."""
        body = HAS + """has OpCopyObject || exec cp "$2" "$4"
            [ -d found/findings ] && [ ! -e pid ] && echo $$ >pid && exec sleep 600
            echo 'error: a copy'; exit 1"""
        self.arguments = ["hunt", "in.spv", "--target", "spirv-opt=" + self.write_script("o", body),
                          "--opt-flags=-O", "--out", "found", "-j", 1, "--timeout", 900,
                          "--count", 6, "--seed", 1]
        child = self.start_command(*self.arguments)
        pid = self.folder / "pid"
        while not (pid.exists() and pid.read_text()) and child.poll() is None:
            time.sleep(0.02)
        return child

    def assert_it_resumes(self):
        (finding,) = self.report()["findings"]
        self.assertEqual(self.repro(finding), 0)
        self.assertIn("cut short", self.run_command("report", "found").stdout)
        done = self.run_command(*self.arguments)
        self.assertIn("1 finding in 6 variants", done.stdout)
        self.assertLessEqual(self.size(f"found/{finding['dir']}/reduced.spv"), 20)
        shutil.rmtree(self.folder / "found" / "findings")
        self.assertIn("1 finding in 12 variants", self.run_command(*self.arguments).stdout)
        self.assertEqual(self.repro(finding), 0)

    def test_ctrl_c_loses_nothing_and_the_same_command_resumes(self):
        child = self.stall_in_a_search()
        second = subprocess.run(
            [SPVMORPH, *map(str, self.arguments)], cwd=self.folder, capture_output=True
        )
        self.assertIn(b"another hunt is using this folder", second.stderr)
        child.send_signal(signal.SIGINT)
        child.communicate()
        self.assertEqual(child.returncode, 0)
        self.assertFalse(is_running(int(self.read("pid"))))
        self.assert_it_resumes()

    def test_a_kill_loses_nothing_and_leaves_nothing_running(self):
        child = self.stall_in_a_search()
        child.kill()
        child.communicate()
        while is_running(int(self.read("pid"))) or list((self.folder / "tmp").iterdir()):
            time.sleep(0.02)
        self.assert_it_resumes()

    def test_a_finding_that_proves_unsteady_when_it_is_finished_later_is_set_apart(self):
        child = self.stall_in_a_search()
        child.kill()
        child.communicate()
        self.write_script("o", HAS + """has OpCopyObject || exec cp "$2" "$4"
            echo >>calls; [ $(($(wc -l <calls) % 3)) = 0 ] && exec cp "$2" "$4"
            echo 'error: a copy'; exit 1""")
        self.run_command(*self.arguments)
        report = self.report()
        self.assertEqual(report["findings"], [])
        self.assertEqual([fault["standing"] for fault in report["set_apart"]], ["intermittent"])

    def test_a_variant_that_was_cut_off_is_tried_again(self):
        body = """cmp -s "$2" in.spv || [ $(wc -c <"$2") -lt 999 ] && exec cp "$2" "$4"
            cksum <"$2" >>sums; [ $(wc -l <sums) = 1 ] && exec sleep 600; cp "$2" "$4\""""
        arguments = ["hunt", "in.spv", "--target", "spirv-opt=" + self.write_script("o", body),
                     "--opt-flags=-O", "--out", "found", "--count", 1, "--timeout", 900]
        self.write("sums", "")
        child = self.start_command(*arguments)
        while not self.read("sums") and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        self.assertIn("in 0 variants", child.communicate()[0])
        self.assertIn("in 1 variant", self.run_command(*arguments).stdout)
        first, second = self.read("sums").splitlines()
        self.assertEqual(first, second)

    def test_files_that_cannot_be_written_spoil_no_stored_finding(self):
        """A limit on the size of files stands in for a full disk."""
        self.hunt_one_fault("echo 'error: first'; exit 1")
        before = self.report()["findings"]
        self.run_command("-c", 'trap "" XFSZ; ulimit -f 32; exec "$@"', "-", SPVMORPH, "hunt",
                         "in.spv", "--target", self.target, "--opt-flags=-O", "--out", "found",
                         "--count", 50, program="sh", status=1)
        self.assertEqual([f["dir"] for f in self.report()["findings"]], [f["dir"] for f in before])
        self.assertEqual(self.repro(before[0]), 0)

    def test_a_terminal_gets_a_table_and_a_log_plain_lines(self):
        log = self.hunt('cp "$2" "$4"', "--count", 2).stderr
        self.assertRegex(log, r"variants: 2 .* judged: 2 ")
        self.assertNotIn("\033", log)
        screen, terminal = pty.openpty()
        subprocess.run([SPVMORPH, "hunt", "in.spv", "--target", "cmd=true {in}", "--out", "found",
                        "--count", "1"], cwd=self.folder, env={**self.environment, "TERM": "xterm"},
                       stderr=terminal, stdout=subprocess.DEVNULL, check=True)
        self.assertRegex(os.read(screen, 4096), rb"(?s)findings\s+cmd=true \{in\} .*\033\[3A")
        os.close(screen)
        os.close(terminal)

    def test_the_real_compilers_run_on_the_built_in_shaders(self):
        self.run_command("hunt", "--target", "spirv-opt", "--target", "spirv-cross",
                         "--out", "found", "--seed", 3, "--count", 4)
        self.assertEqual(self.report()["variants"], 4)
        for finding in self.report()["findings"]:
            self.assertEqual(self.repro(finding), 0)
