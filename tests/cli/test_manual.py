"""The manual's commands run, its synopses and links hold, and its page of kinds is current."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from hunt_support import HELPERS, HuntTest
from support import LAVAPIPE, ROOT, SHADERS, SPVMORPH

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# Hunts are cut short. What a reader's own compiler would be is one with a planted fault.
SPVMORPH_IN_BRIEF = f"""
case $1 in hunt) set -- "$@" --count 2 ;; esac
exec '{SPVMORPH}' "$@"
"""
FAULTY_OPT = f"""
for word; do case $word in -o) is_output=1 ;; -*) ;; *)
    if [ "$is_output" ]; then out=$word; is_output=; else in=$word; fi ;; esac; done
[ "$in" ] || exec echo 1.0
'{HELPERS}/faulty_compiler_stripped' crash-null "$in" "$out" && exit
echo Assertion failed; exit 134
"""
CRASH = """; Version: 1.3
OpCapability Shader OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid %type = OpTypeFunction %void %int = OpTypeInt 32 1 %null = OpConstantNull %int
%main = OpFunction %void None %type %entry = OpLabel OpReturn OpFunctionEnd
"""
WRONG = """#version 450
layout(binding = 0) buffer Words { int words[2]; };
void main() { words[gl_WorkGroupID.x] = (words[gl_WorkGroupID.x] | 3) * 5; }
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```\n", page.read_text(), re.M | re.S)


def commands(page):
    """Those that run spvmorph. tests/installed has the ones that compile against it, and the rest
    are this very test's `./dev`, or need Slurm or a compiler's repository."""
    for block in blocks(page, "sh"):
        for line in re.split(r"(?<!\\)\n(?=\S)", block):
            if re.match(r"(build/|parallel )?spvmorph ", line):
                yield line


class Manual(HuntTest):
    def lay_out_what_the_pages_name(self):
        for folder in "bin", "build", "my-shaders", "SPIRV-Tools/build/tools":
            (self.folder / folder).mkdir(parents=True)
        (self.folder / "shaders").symlink_to(SHADERS)
        for name in "shader.spv", "my-shaders/one.spv":
            shutil.copy(self.folder / "in.spv", self.folder / name)
        for name in "bin/spvmorph", "build/spvmorph":
            self.write_script(name, SPVMORPH_IN_BRIEF)
        for name in "bin/spirv-opt", "SPIRV-Tools/build/tools/spirv-opt":
            self.write_script(name, FAULTY_OPT)
        self.write_script("bin/naga", 'cp "$1" "$2"')
        self.write("crash.spvasm", CRASH)
        self.write("nothing.json", "{}")
        self.run_command("replay", "crash.spvasm", "nothing.json", "-o", "crash.spv")
        self.compile("wrong.comp", WRONG)
        self.environment.update(
            HOME=str(self.folder), PATH=f"{self.folder}/bin:{os.environ['PATH']}")

    def install_driver(self, is_faulty):
        self.write_faulty_driver()
        shutil.copy(self.folder / "faulty.json" if is_faulty else LAVAPIPE,
                    self.folder / "lvp_icd.x86_64.json")
        self.environment.update(
            REAL_DRIVER=re.search(r'"library_path": "(.*)"', LAVAPIPE.read_text())[1],
            VK_ICD_FILENAMES=str(self.folder / "lvp_icd.x86_64.json"))

    @unittest.skipUnless(LAVAPIPE and shutil.which("parallel") and shutil.which("glslangValidator"),
                         "needs lavapipe, GNU parallel and glslang")
    def test_the_commands_run(self):
        self.lay_out_what_the_pages_name()
        lines = [line for page in PAGES for line in commands(page)]
        self.assertGreater(len(lines), 15)
        for line in lines:
            with self.subTest(line):
                shutil.rmtree(self.folder / "found", ignore_errors=True)
                self.install_driver(is_faulty="wrong.spv" in line)
                self.run_command("-ec", line, program="bash")

    def test_the_options_that_the_pages_name_exist(self):
        known = {"--help", "--version"}
        overview = self.run_command("--help").stdout
        for command in re.findall(r"^  (\w+) ", overview, re.M):
            known |= set(re.findall(r"--[\w-]+", self.run_command(command, "--help").stdout))
        for program in "spirv-fuzz", "spirv-reduce":
            path = Path(SPVMORPH).parent / "compat" / program
            known |= set(re.findall(r"--[\w-]+", self.run_command("--help", program=path).stdout))
        # The others'.
        known |= {"--install", "--prefix", "--cflags", "--libs", "--variable", "--array",
                  "--cpus-per-task", "--refresh", "--graphics-robust-access"}
        for page in PAGES:
            with self.subTest(page.name):
                named = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", page.read_text()))
                self.assertEqual(named - known, set())

    def test_the_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                                           for title in titles], page.name)

    def test_the_page_of_kinds_is_current(self):
        page = subprocess.check_output(
            [sys.executable, ROOT / "scripts/generate_kinds_page.py", SPVMORPH], text=True)
        self.assertEqual(page, (ROOT / "docs/kinds.md").read_text(), "run ./dev format")
