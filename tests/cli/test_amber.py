"""`run --amber`. In place of Amber, the script's checks are applied here to known results."""

import json
import math
import operator
import re
import struct

from support import SHADERS, CommandTest, reference_binds
from test_vulkan import ShaderTest, floats, stage_inputs

CODES = {"uint8": "B", "uint16": "H", "uint32": "I", "float16": "e", "float": "f", "double": "d",
         "8_UNORM": "B", "32_SFLOAT": "f", "32_SINT": "i", "32_UINT": "I"}
COMPARATORS = {"EQ": operator.eq, "GE": lambda a, b: not a < b, "LE": lambda a, b: not a > b,
               "NE": lambda a, b: not math.isnan(a) if math.isnan(b) else a != b}


def number(word):
    return float(word) if "." in word or word == "nan" else int(word, 0)


class Script:
    def __init__(self, text):
        self.text = text
        self.shader = re.search(r"^SHADER \w+ shader .*?\n(.*?)END", text, re.M | re.S)[1]

    def code(self, name):
        kind = re.search(rf"^(?:BUFFER|IMAGE) {name} (?:DATA_TYPE|FORMAT) (\w+)", self.text, re.M)
        return CODES[re.sub(r"^(\w\d+)*[RGBAD](?=\d)", "", kind[1])]

    def content(self, name):
        words = re.search(rf"^\w+ {name} [^\n]* DATA\n(.*?)END", self.text, re.M | re.S)[1].split()
        return struct.pack(f"<{len(words)}{self.code(name)}", *map(number, words))

    def accepts(self, name, data):
        pattern = rf"^EXPECT ({name}(?:_as_\w+)?) IDX (\d+) (\w+) (.*)"
        for view, offset, comparator, words in re.findall(pattern, self.text, re.M):
            layout = f"<{len(words.split())}{self.code(view)}"
            wanted = struct.unpack(layout, struct.pack(layout, *map(number, words.split())))
            actual = struct.unpack_from(layout, data, int(offset))
            if not all(map(COMPARATORS[comparator], actual, wanted)):
                return False
        return True


def patched(data, offset, patch):
    return data[:offset] + patch + data[offset + len(patch):]


class BuiltInShaders(CommandTest):
    def test_each_script_takes_the_result_and_sees_a_changed_byte(self):
        for source in [*SHADERS.glob("*.comp"), *SHADERS.glob("*.frag")]:
            with self.subTest(source.stem):
                done = self.run_command(
                    "run", source.with_suffix(".spv"), *reference_binds(source.stem),
                    "--amber", "t.amber", "--raw", "out.bin")
                script, raw = Script(self.read("t.amber").decode()), self.read("out.bin")
                self.assertTrue(script.text.startswith("#!amber\n"))
                self.assertEqual(script.content("buffer_0_0"),
                                 (SHADERS / "params.bin").read_bytes())
                parts = re.findall(r"^(.*): (\d+) bytes", done.stdout, re.M)
                self.assertTrue(parts)
                for part, size in parts:
                    name, data, raw = re.sub("[ :]", "_", part), raw[:int(size)], raw[int(size):]
                    self.assertTrue(script.accepts(name, data))
                    for at in 3, len(data) - 1:
                        wrong = patched(data, at, bytes([data[at] ^ 0x40]))
                        self.assertFalse(script.accepts(name, wrong))

    def test_a_script_for_a_crash_checks_nothing_and_comes_before_the_driver(self):
        self.run_command("run", "in.spv", "--icd", "absent.json", "--amber", "t.amber", status=1)
        self.assertIn(b"\nRUN pipeline DRAW_ARRAY", self.read("t.amber"))
        self.assertNotIn(b"EXPECT", self.read("t.amber"))

    def test_bad_options(self):
        for options, reason in [(["in.spv"], "would replace"),
                                (["t.amber", "--compile-only"], "gives nothing")]:
            done = self.run_command("run", "in.spv", "--amber", *options, status=2)
            self.assertIn(reason, done.stderr)


class Scripts(ShaderTest):
    def script(self, *options, **inputs):
        self.write("inputs.json", json.dumps({"version": 1, **inputs}))
        self.run_command("run", "t.spv", "--inputs", "inputs.json", "--amber", "t.amber",
                         "--raw", "out.bin", *options)
        return Script(self.read("t.amber").decode())

    def test_exact_approximate_and_unknown_scalars(self):
        self.compile("comp", """
            layout(binding = 0) buffer Data { float x, sum, root, wild; int same; };
            void main() { sum = x + x; root = sqrt(x); wild = sin(x * 100); }""")
        self.write("data.bin", floats(2, 0, 0, 0, 0))
        script = self.script("--bind", "0:0=data.bin", "--groups", "1,1,1")
        self.assertIn("\nRUN pipeline 1 1 1\n", script.text)
        self.assertIn("\nCOPY buffer_0_0 TO buffer_0_0_as_float\n", script.text)
        root = math.sqrt(2)
        for values, verdict in [
            ((2, 4, root, 0, 0), True),
            ((2, 4, root + 5e-7, math.nan, 0), True),
            ((2, 4, root - 5e-7, 1e30, 0), True),
            ((2, 4, root + 5e-6, 0, 0), False),
            ((2, 4, root - 5e-6, 0, 0), False),
            ((2, 4, math.nan, 0, 0), False),
            ((2, 4.0000005, root, 0, 0), False),
            ((2, 4, root, 0, 1e-45), False),
        ]:
            self.assertEqual(script.accepts("buffer_0_0", floats(*values)), verdict, values)

    def test_halves_and_doubles_and_their_features(self):
        self.compile("comp", """
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(binding = 0) buffer Data { float16_t x, third; double y, seventh; };
            void main() { third = x / 3.0hf; seventh = y / 7; }""")
        self.write("data.bin", struct.pack("<eeIdd", 1, 0, 0, 1, 0))
        script = self.script("--bind", "0:0=data.bin", "--groups", "1,1,1")
        for feature in ["shaderFloat64", "Float16Int8Features.shaderFloat16",
                        "Storage16BitFeatures.storageBuffer16BitAccess"]:
            self.assertIn(f"\nDEVICE_FEATURE {feature}\n", script.text)
        for values, verdict in [((1, 0.333, 0, 1, 1 / 7), True), ((1, 0.34, 0, 1, 1 / 7), False),
                                ((1.001, 0.333, 0, 1, 1 / 7), False),
                                ((1, 0.333, 0, 1, 0.1428), False)]:
            data = struct.pack("<eeIdd", *values)
            self.assertEqual(script.accepts("buffer_0_0", data), verdict, values)

    def test_every_kind_of_binding(self):
        self.compile("comp", """
            layout(constant_id = 4) const int bias = 1;
            layout(push_constant) uniform Push { int added; };
            layout(set = 1, binding = 2) uniform Scale { float by; } scales[2];
            layout(binding = 0) uniform sampler chooser;
            layout(binding = 1) uniform texture3D volume;
            layout(binding = 2) uniform sampler2DShadow shadow;
            layout(binding = 3) uniform isamplerBuffer row;
            layout(binding = 4, rgba32f) uniform image2D picture;
            layout(binding = 5, r32ui) uniform uimageBuffer counts;
            void main() {
                int i = int(gl_GlobalInvocationID.x);
                imageStore(picture, ivec2(i, 1), vec4(
                    textureLod(sampler3D(volume, chooser), vec3(0.1), 0).x, scales[1].by,
                    textureLod(shadow, vec3(0.1), 0), texelFetch(row, i).x));
                imageStore(counts, i, uvec4(bias + added));
            }""")
        self.write("push.bin", struct.pack("<i", 70000))
        script = self.script("--bind", "push=push.bin", specializations=[{"id": 4, "value": 9}])
        self.assertEqual(script.content("pushed"), self.read("push.bin"))
        for line in [
            "SPECIALIZE 4 AS uint32 9",
            "BIND BUFFER pushed AS push_constant",
            "BIND BUFFER_ARRAY buffer_1_2_0 buffer_1_2_1 AS uniform DESCRIPTOR_SET 1 BINDING 2",
            "BIND SAMPLER sampler_0_0 DESCRIPTOR_SET 0 BINDING 0",
            "BIND BUFFER image_0_1 AS sampled_image DESCRIPTOR_SET 0 BINDING 1",
            "SAMPLER sampler_0_2 COMPARE on COMPARE_OP less_or_equal",
            "IMAGE image_0_2 FORMAT D32_SFLOAT DIM_2D WIDTH 16 HEIGHT 16 DATA",
            "BIND BUFFER image_0_3 AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 3",
            "BIND BUFFER image_0_4 AS storage_image DESCRIPTOR_SET 0 BINDING 4",
            "BIND BUFFER image_0_5 AS storage_texel_buffer DESCRIPTOR_SET 0 BINDING 5",
        ]:
            self.assertIn(line + "\n", script.text)
        counts = script.content("image_0_5")
        self.assertFalse(script.accepts("image_0_5", counts))
        stored = struct.pack("<2I", 70009, 70009)
        self.assertTrue(script.accepts("image_0_5", patched(counts, 0, stored)))

    def test_attachments(self):
        self.compile("frag", """
            layout(location = 0) in vec2 at;
            layout(location = 0) out vec2 pair;
            layout(location = 2) out ivec4 numbers;
            void main() {
                pair = at;
                numbers = ivec4(-1, gl_FrontFacing, gl_FragCoord.xy);
                gl_FragDepth = 0.25;
            }""")
        script = self.script("--size", "1x1", "--format", "rgba32f", stage_inputs=stage_inputs(
            {(0, 0): [0.25, 0.5, 0], (0, 1): [0.5, 0, 0.5]}))
        self.assertIn("BIND BUFFER colour_1 AS color LOCATION 1\n", script.text)
        self.assertTrue(script.accepts("colour_0", floats(0.5, 0.75, math.nan, -7)))
        self.assertFalse(script.accepts("colour_0", floats(0.5, 0.751, 0, 0)))
        self.assertTrue(script.accepts("colour_2", struct.pack("<4i", -1, 1, 0, 0)))
        self.assertFalse(script.accepts("colour_2", struct.pack("<4i", -1, 0, 0, 0)))
        self.assertTrue(script.accepts("depth", floats(0.25)))
        self.assertFalse(script.accepts("depth", floats(1)))

    def test_vertex_shader(self):
        self.compile("vert", """
            layout(location = 3) in int given;
            layout(location = 0) out int doubled;
            void main() { doubled = 2 * given + gl_VertexIndex; }""")
        script = self.script(stage_inputs=stage_inputs({(3, 0): list(range(16))}))
        self.assertIn("\nDEVICE_FEATURE vertexPipelineStoresAndAtomics\n", script.text)
        self.assertEqual(struct.unpack("<64i", script.content("attribute_3"))[::4], (*range(16),))
        self.assertTrue(script.accepts("outputs", struct.pack("<16q", *range(0, 48, 3))))
        self.assertFalse(script.accepts("outputs", struct.pack("<16q", *range(0, 45, 3), 0)))

    def test_strings_cannot_end_the_shader(self):
        self.compile("comp", "layout(binding = 0) buffer BLEND { int END; }; void main() { }")
        script = self.script()
        self.assertTrue(script.shader.endswith("OpFunctionEnd\n"))
        self.write("back.spvasm", script.shader)
        self.write("nothing.json", "{}")
        self.run_command("replay", "back.spvasm", "nothing.json", "-o", "back.spv")
        self.assertIn(b"BLEND\0", self.read("back.spv"))

    def test_what_amber_cannot_express(self):
        data = "layout(binding = 0) buffer Data { float x; };\n"
        for source, options, reason in [
            ("layout(binding = 1) uniform samplerCube sky;\n"
             "void main() { x = textureLod(sky, vec3(1, 0.1, 0.1), 0).x; }", [],
             "binding 0:1: Amber cannot fill a cube"),
            ("layout(constant_id = 3) const double d = 1; void main() { x = float(d); }",
             ["--inputs", "inputs.json"], "cannot specialize constant 3"),
        ]:
            self.compile("comp", data + source)
            self.write("inputs.json", '{"version": 1, "specializations": [{"id": 3, "value": 2}]}')
            self.assert_refused(["run", "t.spv", "--groups", "1,1,1", "--amber", "t.amber",
                                 *options], "t.spv: no Amber script", reason)
