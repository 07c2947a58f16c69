"""What `cmake --install` gives, used as examples/ says. BUILD names the build's folder."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
EXAMPLES = ROOT / "examples"
SHADER = ROOT / "shaders" / "folded_quilt.ssa.spv"
TOY = f"'{EXAMPLES}/toy_compiler.c' -lSPIRV-Tools -lstdc++ -lm"
FAULT = "out of loop registers"


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(missing, f"needs {missing}")


needs_toy = unittest.skipUnless(Path("/usr/include/spirv/unified1/spirv.h").exists()
                                and Path("/usr/include/spirv-tools/libspirv.h").exists(),
                                "needs the system's SPIRV-Tools and SPIRV-Headers")


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        subprocess.run(["cmake", "--install", BUILD, "--prefix", cls.folder / "first"],
                       check=True, capture_output=True)
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.libraries = next(cls.prefix.rglob("libspvmorph.a")).parent

    def shell(self, command, status=0, **environment):
        done = subprocess.run(
            ["bash", "-ec", command], cwd=self.folder, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, errors="replace",
            env={**os.environ, "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
                 "LD_LIBRARY_PATH": str(self.libraries), **environment})
        self.assertEqual(done.returncode, status, done.stdout[-3000:])
        return done.stdout

    def assert_client_works(self, program):
        self.assertRegex(self.shell(f"{program} '{SHADER}'"),
                         r"result: the same\nentries: \d of 300\nwords: \d\d,")

    def test_the_programs_run_and_need_nothing_from_the_checkout(self):
        self.assertEqual({path.name for path in (self.prefix / "bin").iterdir()},
                         {"spvmorph", "spvmorph-helper"})
        self.shell(f"""moved/bin/spvmorph hunt --target 'cmd=cp {{in}} {{out}}' --count 2 --out h
                   moved/bin/spvmorph mutate '{SHADER}' -o o.spv --mutator opt --calls 1 --seed 1
                   moved/libexec/spvmorph/spirv-fuzz --version""", LD_LIBRARY_PATH="")
        needed = self.shell(f"ldd moved/bin/* {self.libraries}/*.so")
        self.assertNotIn(str(ROOT), needed)
        self.assertNotIn("not found", needed)

    def test_only_the_promised_symbols_are_exported(self):
        for name, flag, pattern in (("libspvmorph.so", "-D", "spvmorph_"),
                                    ("libspvmorph.a", "-g", "spvmorph_"),
                                    ("libspvmorph-libfuzzer.so", "-D", "LLVMFuzzer|spvmorph_"),
                                    ("libspvmorph-afl.so", "-D", "afl_custom_")):
            lines = self.shell(f"nm {flag} --defined-only {self.libraries}/{name}").splitlines()
            symbols = [line.split()[2] for line in lines if len(line.split()) == 3]
            self.assertGreater(len(symbols), 3)
            for symbol in symbols:
                self.assertRegex(symbol, f"^({pattern})")
        self.assertNotIn("SPIRV-Tools", self.shell(f"ldd {self.libraries}/libspvmorph-*.so"))

    def test_the_client_builds_through_pkg_config_as_c_and_as_cxx(self):
        flags = f"-Wall -Wextra -Wpedantic -Werror '{EXAMPLES}/client.c'"
        self.shell(f"""cc -std=c99 {flags} -o c $(pkg-config --cflags --libs spvmorph)
            c++ -x c++ {flags} -o cxx $(pkg-config --cflags --libs spvmorph)
            cc {flags} -o s $(pkg-config --static --cflags --libs spvmorph |
                              sed 's/-lspvmorph/-l:libspvmorph.a/')""")
        for program in ("./c", "./cxx", "LD_LIBRARY_PATH= ./s"):
            self.assert_client_works(program)

    def test_the_client_builds_through_find_package(self):
        self.shell(f"cmake -S '{EXAMPLES}' -B b -DCMAKE_PREFIX_PATH={self.prefix}; cmake --build b")
        for program in ("b/client", "b/static_client"):
            self.assert_client_works("LD_LIBRARY_PATH= " + program)

    def test_the_manual_page_and_completion_follow_the_help(self):
        self.assertIn(".B \\&\\-\\-keep\\-defined\n",
                      (self.prefix / "share/man/man1/spvmorph.1").read_text())
        for words, expected in (("spvmorph mu", "mutate"), ("spvmorph hunt --sh", "--shard")):
            self.assertEqual(expected, self.shell(
                f"""PATH=moved/bin:$PATH; . moved/share/bash-completion/completions/spvmorph
                COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _spvmorph spvmorph; printf %s "${{COMPREPLY[*]}}\""""))

    @needs("clang")
    @needs_toy
    def test_libfuzzer_finds_the_planted_fault_from_nothing(self):
        self.shell(f"""clang -O1 -fsanitize=fuzzer '{EXAMPLES}/libfuzzer_target.c' {TOY} \\
                   -o fuzzer $(pkg-config --libs spvmorph-libfuzzer)""")
        self.assertNotIn(FAULT, self.shell(f"./fuzzer '{ROOT}'/shaders/*.spv"))
        log = self.shell("./fuzzer -seed=1 -runs=10000 -max_len=12000 "
                         "-tint_mutator_type=fuzz,reduce -spvmorph_transformation_batch_size=20",
                         status=77)
        self.assertIn(FAULT, log)
        self.assertIn("Loaded 1 modules", log)
        self.assertNotIn("unrecognized", log)
        (crash,) = self.folder.glob("crash-*")
        self.shell(f"./fuzzer -minimize_crash_internal_step=1 -seed=1 -runs=500 {crash} "
                   "-spvmorph_mutator_type=reduce -exact_artifact_path=less", status=77)
        self.assertLess((self.folder / "less").stat().st_size, crash.stat().st_size)
        self.assertIn("gone", self.shell("./fuzzer -close_fd_mask=3 -spvmorph_donors=gone", 1))
        self.assertIn("-spvmorph_donors", self.shell("./fuzzer -tint_help"))
        self.assertIn("-tint_opt_batch_size=x: ", self.shell("./fuzzer -tint_opt_batch_size=x", 1))

        log = self.shell("./fuzzer -runs=5 -seed=1 -spvmorph_mutator_type=opt "
                         f"-spvmorph_error_dir=e '-spvmorph_helper={BUILD}/tests/faulty_helper'",
                         FAULT="crash")
        self.assertIn("not of the target", log)
        self.assertTrue((self.folder / "e/mutator/0.opt.log").exists())

    @needs("clang")
    @needs_toy
    def test_a_fuzz_target_draws_its_pipeline_from_its_input(self):
        self.shell(f"""clang -O1 -fsanitize=fuzzer '{EXAMPLES}/pipeline_target.c' {TOY} \\
                   -o fuzzer $(pkg-config --cflags --libs spvmorph-libfuzzer spvmorph)""")
        self.assertIn(FAULT, self.shell(
            "./fuzzer -seed=1 -runs=10000 -max_len=12000 -spvmorph_mutator_type=fuzz,reduce "
            "-spvmorph_transformation_batch_size=20 -exact_artifact_path=crash", status=77))
        self.assertIn('"changes"',
                      self.shell("moved/bin/spvmorph transform crash -o o --random-bytes crash"))

    @needs("afl-fuzz", "afl-clang-fast")
    @needs_toy
    def test_afl_finds_the_planted_fault_from_junk(self):
        self.shell(
            f"""afl-clang-fast -O1 '{EXAMPLES}/afl_target.c' {TOY} -o target
            mkdir seeds; echo >seeds/any; afl-fuzz -i seeds -o found -s 1 -E 10000 -- ./target""",
            AFL_CUSTOM_MUTATOR_LIBRARY=str(self.libraries / "libspvmorph-afl.so"),
            AFL_CUSTOM_MUTATOR_ONLY="1", AFL_BENCH_UNTIL_CRASH="1", AFL_NO_UI="1",
            AFL_SKIP_CPUFREQ="1", AFL_NO_AFFINITY="1", AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES="1",
            SPVMORPH_MUTATOR_TYPE="fuzz,reduce", SPVMORPH_TRANSFORMATION_BATCH_SIZE="20")
        crash = next(self.folder.glob("found/default/crashes/id*"))
        self.assertIn("spvmorph-", crash.name)
        self.assertIn(FAULT, self.shell(f"./target <'{crash}' || true"))
