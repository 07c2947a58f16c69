"""`run`: its inputs, its outputs and its exit statuses."""

import json
import struct
import unittest
import zlib
from pathlib import Path

from support import LAVAPIPE, ROOT, SHADERS, SPVMORPH, CommandTest, reference_binds

TEXELS = b"".join(struct.pack("<I", (k * 2654435761 + 12345) % 2**32) for k in range(256))

# data[WorkgroupId.x] = pushed / divisor * scale
DIVIDE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "divide.comp"
OpDecorate %id BuiltIn WorkgroupId
OpDecorate %scale SpecId 7
OpDecorate %Params Block
OpMemberDecorate %Params 0 Offset 0
OpMemberDecorate %Params 1 Offset 16
OpMemberDecorate %Params 1 RowMajor
OpMemberDecorate %Params 1 MatrixStride 16
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpDecorate %Data BufferBlock
OpMemberDecorate %Data 0 Offset 0
OpDecorate %words ArrayStride 4
OpDecorate %params DescriptorSet 0
OpDecorate %params Binding 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%float = OpTypeFloat 32
%vec2 = OpTypeVector %float 2
%mat2 = OpTypeMatrix %vec2 2
%zero = OpConstant %uint 0
%scale = OpSpecConstant %uint 1
%words = OpTypeRuntimeArray %uint
%Params = OpTypeStruct %uint %mat2
%Push = OpTypeStruct %uint
%Data = OpTypeStruct %words
%to_params = OpTypePointer Uniform %Params
%to_push = OpTypePointer PushConstant %Push
%to_data = OpTypePointer Uniform %Data
%to_word = OpTypePointer Uniform %uint
%to_pushed = OpTypePointer PushConstant %uint
%to_id = OpTypePointer Input %uvec3
%params = OpVariable %to_params Uniform
%push = OpVariable %to_push PushConstant
%data = OpVariable %to_data Uniform
%id = OpVariable %to_id Input
%main = OpFunction %void None %fn
%entry = OpLabel
%a = OpAccessChain %to_pushed %push %zero
%91 = OpLoad %uint %a
%b = OpAccessChain %to_word %params %zero
%92 = OpLoad %uint %b
OpLine %file 9 0
%90 = OpUDiv %uint %91 %92
%product = OpIMul %uint %90 %scale
%group = OpLoad %uvec3 %id
%x = OpCompositeExtract %uint %group 0
%c = OpAccessChain %to_word %data %zero %x
OpStore %c %product
OpReturn
OpFunctionEnd
""".lstrip()


def fnv1a(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def png(width, height, depth, colour, rows, *chunks, interlaced=False):
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = [b"IHDR" + header, *chunks, b"IDAT" + data, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part))
        for part in parts
    )


def divisor_fact(value):
    where = {"descriptorSet": 0, "binding": 0, "index": [0]}
    fact = {"uniformBufferElementDescriptor": where, "constantWord": [value]}
    return json.dumps({"fact": [{"constantUniformFact": fact}]})


def references():
    for line in (SHADERS / "expected.tsv").read_text().splitlines():
        name, expected = line.split()
        for ending in (".spv", ".ssa.spv"):
            yield SHADERS / (name + ending), reference_binds(name), expected


class RunTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("divide.spvasm", DIVIDE)
        self.write("push.bin", struct.pack("<I", 600))

    def write_inputs(self, **members):
        self.write("inputs.json", json.dumps({"version": 1, **members}))

    def divide(self, *options):
        """The first word of the result, and what went to standard error."""
        done = self.run_command("run", "divide.spvasm", "--raw", "out.bin", *options)
        return struct.unpack_from("<I", self.read("out.bin"))[0], done.stderr

    def saved(self, *arguments):
        self.run_command("run", *arguments, "--save-inputs", "saved.json")
        return json.loads(self.read("saved.json"))

    def texels_of(self, picture):
        self.write("picture.png", picture)
        values = ROOT / "tests" / "kinds" / "modules" / "values.spvasm"
        saved = self.saved(values, "--bind", "0:1=picture.png", "--size", "2x2")
        return bytes(byte for run in saved["images"][0]["data"] for byte in run["u8"])

    def test_references_give_their_hashes(self):
        for shader, binds, expected in references():
            with self.subTest(shader.name):
                done = self.run_command("run", shader, *binds, "--raw", "out.bin")
                self.assertEqual(fnv1a(self.read("out.bin")), expected)
                self.assertIn(f": 4096 bytes, fnv1a {expected}\nwritten: ", done.stdout)

    def test_the_other_built_in_shaders_are_exact_and_alike_in_both_forms(self):
        others = set(SHADERS.glob("*.ssa.spv")) - {shader for shader, _, _ in references()}
        self.assertTrue(others)
        for shader in sorted(others):
            with self.subTest(shader.name):
                ssa, plain = (
                    self.run_command("run", module, "--facts", SHADERS / "params.facts").stdout
                    for module in (shader, SHADERS / shader.name.replace(".ssa", "")))
                self.assertRegex(ssa, r"written: [1-9]\d+ exact, 0 approximate, 0 not judged")
                self.assertEqual(ssa, plain)

    @unittest.skipUnless(LAVAPIPE, "needs lavapipe")
    def test_a_device_agrees(self):
        for shader, binds, expected in list(references())[::8]:
            with self.subTest(shader.name):
                done = self.run_command("run", shader, *binds, "--compare", "--icd", LAVAPIPE)
                self.assertIn(f"fnv1a {expected}\n", done.stdout)
                self.assertIn("the device agrees", done.stdout)
        done = self.run_command("run", "in.spv", "--compile-only", "--icd", LAVAPIPE)
        self.assertRegex(done.stdout, r"^device: .*llvmpipe.*\ncompiled\n$")

    @unittest.skipUnless(LAVAPIPE, "needs lavapipe")
    def test_a_miscompilation_is_explained(self):
        driver = json.loads(LAVAPIPE.read_text())
        self.environment["REAL_DRIVER"] = driver["ICD"]["library_path"]
        driver["ICD"]["library_path"] = str(Path(SPVMORPH).parent / "tests" / "libfaulty_driver.so")
        self.write("faulty.json", json.dumps(driver))
        self.write("divide.facts", divisor_fact(10))
        done = self.run_command("run", "divide.spvasm", "--bind", "push=push.bin", "--compare",
                                "--icd", "faulty.json", status=1)
        self.assertRegex(
            done.stdout,
            r"buffer 0:1 differs at offset 0\n  expected 60 .*\n"
            r"    written by OpStore .*divide.comp:9.* of workgroup \(0, 0, 0\)\n  actual   61 ",
        )

    def test_stronger_sources_override_weaker(self):
        push = ["--bind", "push=push.bin"]
        self.write("divide.facts", divisor_fact(10))
        self.assertEqual(self.divide(*push), (60, ""))
        self.write_inputs(buffers=[{"binding": 0, "data": [{"offset": 16, "f32": [4]}]}],
                          specializations=[{"id": 7, "value": 2}])
        self.assertEqual(self.divide(*push, "--inputs", "inputs.json"), (120, ""))
        self.write_inputs(buffers=[{"binding": 0, "data": [{"offset": 0, "u32": [20]}]}])
        word, warning = self.divide(*push, "--inputs", "inputs.json")
        self.assertEqual(word, 30)
        self.assertIn("binding 0:0: the value at offset 0 contradicts a fact", warning)
        self.write("params.bin", struct.pack("<I44x", 30))
        word, _ = self.divide(*push, "--inputs", "inputs.json", "--bind", "0:0=params.bin")
        self.assertEqual(word, 20)

    def test_saved_inputs_reload_whatever_their_bytes(self):
        # Padding that is not zero, -0, a NaN with a payload, a denormal and the largest float.
        words = [3, 9, 0, 0, 1 << 31, 0x7FC00123, 0, 5, 1, 0x7F7FFFFF, 0, 0, 7]
        self.write("params.bin", struct.pack("<13I", *words))
        for groups in ("3", "500,500"):
            options = ["--seed", 2**64 - 1, "--groups", groups, "--step-limit", 1]
            self.run_command("run", "divide.spvasm", *options, "--bind", "0:0=params.bin",
                             "--save-inputs", "first.json", status=1)
            self.run_command("run", "divide.spvasm", "--inputs", "first.json", "--step-limit", 1,
                             "--save-inputs", "second.json", status=1)
            self.assertEqual(self.read("first.json"), self.read("second.json"))
        self.assertIn(b'[-0.0, "0x7fc00123"]', self.read("second.json"))

    def test_a_seed_decides_the_result_and_saved_inputs_repeat_it(self):
        shader = SHADERS / "bitfield_cipher.spv"
        common = ["run", shader, "--facts", "in.facts"]
        first = self.run_command(*common, "--seed", 5, "--save-inputs", "saved.json").stdout
        self.assertEqual(self.run_command("run", shader, "--inputs", "saved.json").stdout, first)
        self.assertNotEqual(self.run_command(*common).stdout, first)

    def test_reads_a_graphicsfuzz_shader_job(self):
        job = {
            "version": {"func": "glUniformMatrix2fv", "args": [4.0, 1, 2, 3, 0.5], "binding": 0},
            "pushed": {"func": "glUniform1ui", "args": [100], "push_constant": True},
            "removed": {"func": "glUniform2f", "args": [0.0, 1.0], "binding": 9},
            "tex": {"func": "sampler2D", "texture": "DEFAULT", "binding": 3},
            "$compute": {
                "num_groups": [1, 1, 1],
                "buffer": {"binding": 1, "fields": [{"type": "uint", "data": [7]},
                                                    {"type": "uvec2", "data": [8, 9]}]},
            },
        }
        self.write("job.json", "\ufeff" + json.dumps(job, indent=1).replace("\n", "\r\n"))
        _, warning = self.divide("--inputs", "job.json")
        self.assertEqual(self.read("out.bin"), struct.pack("<3I", 25, 8, 9))
        self.assertIn("takes nothing at binding 0:9", warning)
        params = self.saved("divide.spvasm", "--inputs", "job.json")["buffers"][0]["data"]
        self.assertEqual([run["f32"] for run in params[1:]], [[1, 3], [2, 0.5]])

    def test_a_png_gives_its_stored_values_however_it_is_saved(self):
        rows = [TEXELS[at:at + 64] for at in range(0, 1024, 64)]
        deep = [bytes(byte for byte in row for _ in "hl") for row in rows]
        linear = b"gAMA" + struct.pack(">I", 100000)
        self.assertEqual(self.texels_of(png(16, 16, 8, 6, rows, linear)), TEXELS)
        self.assertEqual(self.texels_of(png(16, 16, 16, 6, deep)), TEXELS)
        palette = png(2, 1, 1, 3, [b"\x80"], b"PLTE\1\2\3\4\5\6", b"tRNS\7")
        self.assertEqual(self.texels_of(palette), b"\4\5\6\xff\1\2\3\7")
        grey = png(2, 2, 8, 0, [b"\1", b"\2", b"\3\4"], interlaced=True)
        self.assertEqual(self.texels_of(grey), b"\1\1\1\xff\2\2\2\xff\3\3\3\xff\4\4\4\xff")

    def test_png_holds_the_attachment(self):
        self.run_command("run", "in.spv", "--size", "8x4", "--raw", "out.bin", "--png", "out.png")
        self.assertEqual(self.texels_of(self.read("out.png")), self.read("out.bin"))
        self.run_command("run", "in.spv", "--size", "8x4", "--format", "rgba32f", "--png", "f.png")
        self.assertEqual(self.read("f.png"), self.read("out.png"))
        self.write("divide.facts", divisor_fact(10))
        self.assert_refused(["run", "divide.spvasm", "--raw", "new.bin", "--png", "new.png"],
                            "no attachment")

    def test_variants_rely_on_inputs_and_carry_them(self):
        self.write("plain.spv", self.read("in.spv"))
        self.run_command("run", "in.spv", "--save-inputs", "saved.json", "--save-facts", "f.facts")
        self.assertEqual(len(json.loads(self.read("f.facts"))["fact"]), 16)
        expected = self.run_command("run", "plain.spv", "--facts", "f.facts").stdout.split("\n")[0]
        self.assertIn(dict((s.name, e) for s, _, e in references())["folded_quilt.spv"], expected)
        fuzz = ["fuzz", "plain.spv", "--seed", 1, "--steps", 40, "-o", "out.spv",
                "--only", "replace_constant_with_uniform"]
        for source in (["--input-seed", 4], ["--inputs", "saved.json"]):
            self.run_command(*fuzz, *source)
            self.assertIn("replace_constant_with_uniform", self.kinds_in("out.transformations"))
            self.run_command("replay", "plain.spv", "out.transformations", "-o", "again.spv",
                             "--strict")
        self.assertIn(expected, self.run_command("run", "out.spv").stdout)

    def test_undefined_behaviour_is_explained_and_only_inputs_are_written(self):
        self.write("divide.facts", divisor_fact(0))
        done = self.run_command("run", "divide.spvasm", "--raw", "out.bin",
                                "--save-inputs", "saved.json", status=3)
        self.assertIn("divide.spvasm: undefined behaviour", done.stderr)
        self.assertIn("%91 %92 (divide.comp:9), in invocation (0, 0, 0) of workgroup", done.stderr)
        self.assertFalse((self.folder / "out.bin").exists())
        self.run_command("run", "divide.spvasm", "--inputs", "saved.json", status=3)

    def test_bad_input_files_are_refused(self):
        def data(**run):
            return {"version": 1, "buffers": [{"binding": 0, "data": [{"offset": 0, **run}]}]}

        for content, cause in [
            ({"version": 2}, '"version" must be the number 1'),
            ({"seed": 1}, 'no "version"'),
            ({"version": 1, "sed": 1}, 'unknown key "sed"'),
            ({"version": 1, "groups": [0]}, "at least 1"),
            ({"version": 1, "images": [{"binding": 0}]}, "binding 0:0 is a buffer"),
            ({"version": 1, "buffers": [{"binding": 0}] * 2}, "given twice"),
            ({"version": 1, "buffers": [{"binding": 0, "size": 8}]}, "needs at least 40"),
            ({"version": 1, "buffers": [{"binding": 1, "size": 2**31}]}, "limit of 16 MiB"),
            (data(u8=[256]), "buffers[0]: data[0]: 256 is not a value of type u8"),
            (data(i32=[0.5]), "0.5 is not"),
            (data(f32=[1e39]), "type f32"),
            (data(hex="abc"), "two digits"),
            (data(u32=[1] * 13), "has 48 bytes"),
            ({"u": {"func": "glUniform1f", "args": [1]}}, "not prepared for Vulkan"),
            ({"u": {"func": "glUniform1fv", "args": [1] * 6, "binding": 0}}, "holds only 5"),
            ([], "JSON object"),
        ]:
            with self.subTest(cause):
                self.write("bad.json", json.dumps(content))
                self.assert_refused(["run", "divide.spvasm", "--inputs", "bad.json"], "bad.json",
                                    cause)

    def test_bad_binds_and_limits_are_refused(self):
        textured = ["run", SHADERS / "texture_kaleidoscope.spv"]
        self.write("cut.png", (SHADERS / "texture.png").read_bytes()[:200])
        self.write("huge.png", png(50000, 50000, 8, 6, [b""]))
        for options, cause in [
            (["--bind", "0:1=push.bin"], "push.bin: it is not a PNG"),
            (["--bind", "0:0=cut.png"], "cut.png: it is a PNG"),
            (["--bind", "0:1=cut.png"], "cut.png: a damaged PNG"),
            (["--bind", "0:1=huge.png"], "limit of 1024"),
            (["--bind", "0:0=push.bin"], "push.bin: binding 0:0: it is given 4 bytes"),
            (["--bind", "0:0=absent.bin"], "absent.bin"),
            (["--size", "1025x1"], "limit of 1024"),
            (["--entry-point", "other"], "only 'main'"),
        ]:
            with self.subTest(cause):
                self.assert_refused(textured + options, cause)
        self.assert_refused(["run", "divide.spvasm", "--groups", "65536,65536,65536"],
                            "limit of 1048576")

    def test_bad_usage_and_replacing_an_input(self):
        for options in (["--groups", "1,0"], ["--size", "8"], ["--bind", "0=push.bin"],
                        ["--raw", "in.spv"], ["--save-facts", "in.facts"],
                        ["--bind", "push=push.bin", "--raw", "./push.bin"],
                        ["--raw", "a", "--png", "a"], ["--on", "interp", "--compile-only"]):
            with self.subTest(options):
                self.run_command("run", "in.spv", *options, status=2)
