"""`spvmorph mutate`, and dumps. tests/faulty_helper.c has the planted faults."""

import shutil
from pathlib import Path

from support import SHADERS, SPVMORPH, CommandTest

HELPERS = Path(SPVMORPH).parent / "tests"


class Mutate(CommandTest):
    def mutate(self, kind, *options, out="out.spv", seed=1, status=0):
        return self.run_command("mutate", "in.spv", "-o", out, "--mutator", kind, "--seed", seed,
                                *options, status=status)

    def test_each_changes_the_module_validly_and_by_its_seed(self):
        donors = ["--donors", SHADERS / "matrix_products.spv"]
        for kind in ("fuzz", "opt", "reduce", "crossover"):
            with self.subTest(kind):
                for out, seed in (("a.spv", 1), ("b.spv", 1), ("c.spv", 2)):
                    self.mutate(kind, "--calls", 2, *donors, out=out, seed=seed)
                self.assertEqual(self.read("a.spv"), self.read("b.spv"))
                self.assertEqual(len({self.read(f"{name}.spv") for name in ("in", "a", "c")}), 3)
                self.assert_valid("a.spv")

    def test_it_goes_on_to_the_end_and_the_sequence_replays(self):
        self.assertIn("limit reached", self.mutate("fuzz").stdout)
        (self.folder / "in.facts").unlink()
        self.run_command("replay", "in.spv", "out.transformations", "-o", "again.spv", "--strict",
                         "--sound")
        self.assertEqual(self.read("again.spv"), self.read("out.spv"))
        self.mutate("reduce", "--reduction-batch-size=0", "--enable-all-reduce-passes=true")
        self.assertLess(len(self.read("out.spv")), len(self.read("in.spv")) / 4)

    def test_a_list_of_donors_is_split_at_blanks(self):
        shutil.copy(SHADERS / "matrix_products.spv", self.folder / "d.spv")
        self.write("list", "\ufeffd.spv in.spv\r\n\td.spv\r\n")
        self.mutate("crossover", "--donors", "list")
        self.assertIn("add_function", self.kinds_in("out.transformations"))
        self.write("list", "d.spv gone.spv")
        self.assertIn("gone.spv", self.mutate("fuzz", "--donors", "list", status=1).stderr)

    def test_bad_options_and_inputs(self):
        for option in ("--opt-batch-size=3x", "--opt-batch-size=4294967296", "--classic=yes",
                       "--fuzzing-target=wgsl,", "--repeated-pass-strategy=fast"):
            self.assertIn(option.split("=")[0], self.mutate("fuzz", option, status=2).stderr)
        self.assertIn("./gone", self.mutate("opt", "--helper", "./gone", status=1).stderr)
        self.write("in.spv", self.read("in.spv")[:-4])
        self.assert_refused(["mutate", "in.spv", "-o", "o.spv", "--mutator", "fuzz"], "in.spv")

    def test_a_dump_reproduces_its_fault(self):
        self.environment["PATH"] = f"{Path(SPVMORPH).parent}:{self.environment['PATH']}"
        cases = [("opt", "opt", "crash", "in --ccp: spvmorph-helper crashed"),
                 ("opt", "opt", "hang", "in --ccp: spvmorph-helper did not finish"),
                 ("opt", "opt", "fail", "in --ccp: it fails: planted"),
                 ("opt", "opt", "garble", "after --ccp: the module"),
                 ("fuzz", "fuzzer", "strict", "after entries"),
                 ("reduce", "reducer", "strict", "objected to"),
                 ("crossover", "crossover", "strict", "after entries")]
        for serial, (kind, label, fault, cause) in enumerate(cases):
            with self.subTest(fault):
                self.environment["FAULT"] = fault
                first = self.mutate(
                    kind, "--helper", HELPERS / "faulty_helper", "--error-dir", "it's here",
                    "--helper-timeout", 1 if fault == "hang" else 60, "--opt-batch-size=0",
                    "--validate-after-each-fuzzer-pass=true", "--enable-all-reduce-passes=true",
                    "--validate-after-each-reduce-pass=true", "--donors", SHADERS, status=1)
                self.assertIn(cause, first.stderr)
                stem = f"it's here/mutator/{serial}.{label}"
                self.assertEqual(self.read(f"{stem}.original.spv"), self.read("in.spv"))
                command = self.read(f"{stem}.log").decode().splitlines()[-1]
                again = self.run_command("-c", command, program="sh", status=1)
                self.assertEqual(again.stderr.split(": ", 2)[2], first.stderr.split(": ", 2)[2])
        stem = "it's here/mutator/4.fuzzer"
        for form in ("json", "binary"):
            self.run_command("replay", f"{stem}.original.spv", f"{stem}.transformations.{form}",
                             "-o", "again.spv")
            self.assertEqual(self.read("again.spv"), self.read(f"{stem}.invalid.spv"))

    def test_chains_of_calls_stay_valid_and_repeat(self):
        helper = Path(SPVMORPH).with_name("spvmorph-helper")
        first, second = (self.run_command(helper, 1000, 0, program=HELPERS / "chains").stdout
                         for _ in range(2))
        self.assertNotIn(": 0 outputs", first)
        self.assertEqual(first.splitlines()[-1], second.splitlines()[-1])
