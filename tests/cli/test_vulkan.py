"""`run --on vulkan`: each stage and kind of resource on lavapipe, under the validation layers."""

import json
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from support import SPVMORPH, CommandTest

VULKAN = Path("/usr/share/vulkan")
LAVAPIPE = next(VULKAN.glob("icd.d/lvp_icd*.json"), None)
RADV = next(VULKAN.glob("icd.d/radeon_icd*.json"), None)
VALIDATE = ["--validate"] if any(VULKAN.glob("explicit_layer.d/*khronos_validation.json")) else []

EMPTY = "void main() {}"
DATA = "layout(binding = 0) buffer Data { float data[%d]; };\n"


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def ramp(binding, size, start=0, step=1, **more):
    """An r32f image whose texels count up."""
    values = [start + step * i for i in range(size[0] * size[1] * size[2])]
    data = [{"offset": 0, "f32": values}]
    return {"set": 0, "binding": binding, "format": "r32f", "size": size, "data": data, **more}


def stage_inputs(table):
    return [
        {"location": location, "component": component, "values": values}
        for (location, component), values in table.items()
    ]


@unittest.skipUnless(shutil.which("glslangValidator"), "needs glslangValidator")
class ShaderTest(CommandTest):
    def compile(self, stage, source, environment="vulkan1.1"):
        self.write(f"test.{stage}", "#version 460\n" + source)
        command = ["glslangValidator", "--target-env", environment, f"test.{stage}", "-o", "t.spv"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)

    def on_vulkan(self, *options, icd=LAVAPIPE, status=0):
        return self.run_command("run", "t.spv", "--icd", icd, *VALIDATE, *options, status=status)

    def result(self, *options, **inputs):
        self.write("inputs.json", json.dumps({"version": 1, **inputs}))
        self.on_vulkan("--inputs", "inputs.json", "--raw", "out.bin", *options)
        return self.read("out.bin")

    def assert_fails(self, message, *options, icd=LAVAPIPE):
        self.assertIn(message, self.on_vulkan(*options, icd=icd, status=1).stderr)


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
class Running(ShaderTest):
    def test_buffers_push_constants_and_specialization(self):
        self.compile("comp", """
            layout(local_size_x_id = 0) in;
            layout(constant_id = 1) const bool negate = false;
            layout(constant_id = 2) const double bias = 0;
            layout(set = 2, binding = 5) uniform Scale { float by; } scales[2];
            layout(push_constant) uniform Push { layout(offset = 8) float added; };
            layout(binding = 1) buffer Data { float data[]; };
            void main() {
                uint i = gl_GlobalInvocationID.x;
                float value = data[i] * scales[0].by + scales[1].by + added + float(bias);
                data[i] = (negate ? -value : value) + 1000 * data.length();
            }""")
        files = {"0:1": floats(*range(7)), "2:5:0": floats(2), "2:5:1": floats(10),
                 "push": floats(0, 0, 0.5)}
        options = ["--groups", "2,1,1"]
        for index, (place, content) in enumerate(files.items()):
            self.write(f"{index}.bin", content)
            options += ["--bind", f"{place}={index}.bin"]
        constants = [{"id": 0, "value": 3}, {"id": 1, "value": True}, {"id": 2, "value": 0.25}]
        expected = floats(*(7000 - (2 * i + 10.75) for i in range(6)), 6)
        self.assertEqual(self.result(*options, specializations=constants), expected)
        # Drivers leak, and only a worker is spared the check for that.
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        self.assertEqual(self.result(*options, "--in-process", specializations=constants), expected)

    def test_sampled_images_of_each_shape(self):
        self.compile("comp", DATA % 11 + """
            layout(binding = 1) uniform sampler1D line;
            layout(binding = 2) uniform sampler2DArray layers;
            layout(binding = 3) uniform sampler3D volume;
            layout(binding = 4) uniform samplerCubeArray cubes;
            layout(binding = 5) uniform texture2D apart[2];
            layout(binding = 6) uniform sampler plain;
            layout(binding = 7) uniform samplerBuffer texels;
            layout(binding = 8) uniform sampler2DMSArray samples;
            layout(binding = 9) uniform sampler2DShadow shadow;
            void main() {
                data[0] = texture(line, 1.6).r;
                data[1] = texture(layers, vec3(0.7, 0.2, 1)).r;
                data[2] = texture(volume, vec3(0.2, 0.7, -0.2)).r;
                data[3] = texture(cubes, vec4(0, -1, 0, 1)).r;
                data[4] = texture(sampler2D(apart[1], plain), vec2(0.7)).r;
                data[5] = texelFetch(texels, 4).r;
                data[6] = texelFetch(samples, ivec3(1, 0, 1), 3).r;
                data[7] = textureSamples(samples);
                for (int i = 0; i < 3; i++)
                    data[8 + i] = texture(shadow, vec3(0.7, 0.2, 0.125 * (i + 1)));
            }""")
        images = [
            ramp(1, [4, 1, 1]), ramp(2, [2, 2, 2]), ramp(3, [2, 2, 2]), ramp(4, [1, 1, 12]),
            ramp(5, [2, 2, 1], 20, element=1), ramp(7, [5, 1, 1], 30), ramp(8, [2, 2, 2], 40),
            ramp(9, [2, 2, 1], step=0.25),
        ]
        self.assertEqual(self.result("--groups", "1,1,1", images=images),
                         floats(2, 5, 6, 9, 23, 34, 45, 4, 1, 1, 0))

    def test_storage_images_and_texel_buffers(self):
        self.compile("comp", """
            layout(binding = 1, r32f) uniform image3D volume;
            layout(binding = 2, r32f) uniform imageBuffer texels;
            layout(binding = 3, r32ui) uniform uimage2D counts;
            void main() {
                int i = int(gl_WorkGroupID.x);
                imageStore(volume, ivec3(i, 0, 1), imageLoad(texels, i));
                imageStore(texels, i, imageLoad(volume, ivec3(i, 0, 0)));
                imageAtomicAdd(counts, ivec2(1, 0), 5);
            }""")
        counts = {"set": 0, "binding": 3, "size": [2, 1, 1], "data": [{"offset": 0, "u32": [1, 2]}]}
        self.assertEqual(self.result(images=[ramp(1, [2, 1, 2]), ramp(2, [3, 1, 1], 10), counts]),
                         floats(0, 1, 10, 11, 0, 1, 12) + struct.pack("<2I", 1, 12))

    def test_fragment_inputs_and_outputs(self):
        self.compile("frag", """
            layout(location = 0, component = 1) in float slope;
            layout(location = 1) in Block { flat ivec2 pair; flat double wide; } block;
            layout(input_attachment_index = 1, binding = 1) uniform subpassInput behind;
            layout(location = 0) out vec3 colour;
            layout(location = 2, component = 1) out ivec2 numbers;
            void main() {
                if (gl_FragCoord.xy == vec2(1.5, 0.5))
                    discard;
                colour = vec3(slope, subpassLoad(behind).r, block.wide + gl_FragCoord.z);
                numbers = ivec2(block.pair.y, int(gl_FrontFacing) + gl_PrimitiveID + gl_Layer);
                gl_FragDepth = gl_FragCoord.w * gl_FragCoord.y - 0.25;
            }""")
        given = stage_inputs({(0, 1): [1, 4, 16], (1, 1): [-7], (2, 0): [2.5]})
        result = self.result("--size", "2x2", "--format", "rgba32f", stage_inputs=given,
                             images=[ramp(1, [2, 2, 1], 50)])
        numbers = struct.pack("<4i", 0, -7, 1, 0)
        self.assertEqual(result[:64],
                         floats(6, 50, 2.5, 0, 0, 0, 0, 0, 14, 52, 2.5, 0, 16, 53, 2.5, 0))
        self.assertEqual(result[64:128], numbers + bytes(16) + numbers * 2)
        self.assertEqual(result[128:], floats(0.25, 1, 1, 1))

    def test_vertex_outputs_are_captured_in_each_version(self):
        source = """
            layout(location = 0) in vec2 at;
            layout(location = 3, component = 2) in uint number;
            layout(binding = 0) buffer Count { uint count; };
            layout(location = 1) out Block { mat2 matrix; flat double wide; } block;
            layout(location = 5, component = 1) out int index;
            out gl_PerVertex { vec4 gl_Position; };
            void main() {
                atomicAdd(count, 1);
                gl_Position = vec4(at, number, gl_InstanceIndex);
                block.matrix = mat2(1, 2, 3, at.x);
                block.wide = 0.1lf;
                if (gl_VertexIndex < 3)
                    return;
                index = -gl_VertexIndex;
            }"""
        vertices = range(16)
        given = stage_inputs({(0, 0): [i / 2 for i in vertices], (0, 1): [-1] * 16,
                              (3, 2): [3 * i for i in vertices]})
        expected = struct.pack("<I", 16) + b"".join([
            *(floats(i / 2, -1, 3 * i, 0) for i in vertices),
            floats(1, 2, 0, 0) * 16,
            *(floats(3, i / 2, 0, 0) for i in vertices),
            struct.pack("<2d", 0.1, 0) * 16,
            *(struct.pack("<4i", 0, -i if i >= 3 else 0, 0, 0) for i in vertices),
        ])
        self.write("zero.bin", bytes(4))
        for environment in ("vulkan1.0", "vulkan1.2"):
            with self.subTest(environment):
                self.compile("vert", source, environment)
                self.assertEqual(self.result("--bind", "0:0=zero.bin", stage_inputs=given),
                                 expected)


STAGES = {
    "vert": """
        layout(location = 0) in vec4 at;
        layout(location = 0) out S { flat int number; vec3 rest[2]; } s;
        void main() { gl_Position = at; s.number = 1; s.rest = vec3[](at.xyz, at.zyx); }""",
    "tesc": """
        layout(vertices = 3) out;
        layout(location = 0) in vec2 before[];
        layout(location = 0) out vec2 after[];
        layout(location = 1) patch out float shared_by_all[2];
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            after[gl_InvocationID] = before[1];
            shared_by_all[1] = gl_TessLevelOuter[0] = before[0].x;
        }""",
    "tese": """
        layout(triangles, fractional_odd_spacing, ccw) in;
        layout(location = 0) in S { vec2 at; int number; } before[];
        layout(location = 2) patch in float shared_by_all[2];
        layout(location = 0) out vec2 after;
        void main() {
            gl_Position = gl_in[2].gl_Position * shared_by_all[1] + gl_in[0].gl_ClipDistance[0];
            after = before[before[0].number].at;
        }""",
    "geom": """
        layout(lines_adjacency) in;
        layout(line_strip, max_vertices = 2) out;
        layout(location = 0) in mat2 before[];
        layout(location = 3) out uint after;
        void main() {
            gl_Position = gl_in[3].gl_Position; after = uint(before[2][1].x); EmitVertex();
        }
        """,
    "frag": """
        layout(input_attachment_index = 0, binding = 0) uniform usubpassInput behind;
        layout(location = 1) out uvec4 colour;
        void main() { colour = subpassLoad(behind); }""",
    "comp": DATA % 1 + "void main() { data[0]++; }",
}
MESH = "#extension GL_EXT_mesh_shader : require\n"
RAYS = "#extension GL_EXT_ray_tracing : require\n"
PAYLOAD = RAYS + "layout(location = 0) rayPayloadInEXT float t; void main() { t = gl_RayTminEXT; }"
NEWER_STAGES = {
    "task": MESH + "void main() { EmitMeshTasksEXT(1, 2, 3); }",
    "mesh": MESH + """
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) out vec2 at[];
        layout(location = 1) perprimitiveEXT out int number[];
        void main() {
            SetMeshOutputsEXT(3, 1);
            at[2] = vec2(number[0] = 1);
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        }""",
    "rgen": RAYS + DATA % 1 + "void main() { data[0] = gl_LaunchIDEXT.x; }",
    "rint": RAYS + "void main() { reportIntersectionEXT(1, 0); }",
    "rahit": PAYLOAD,
    "rchit": PAYLOAD,
    "rmiss": PAYLOAD,
    "rcall": RAYS + "layout(location = 0) callableDataInEXT float t; void main() { t++; }",
}


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
class Compiling(ShaderTest):
    @unittest.skipUnless(VALIDATE, "needs the validation layers")
    def test_a_source_language_may_be_newer_than_the_layers(self):
        if "v2023" in self.run_command("--version").stdout:
            self.skipTest("the build's own validator does not know Slang")
        self.compile("comp", EMPTY)
        glsl, slang = (struct.pack("<3I", 3 << 16 | 3, language, 460) for language in (2, 11))
        self.assertIn(glsl, self.read("t.spv"))
        (self.folder / "t.spv").write_bytes(self.read("t.spv").replace(glsl, slang))
        self.on_vulkan("--compile-only")

    def test_each_stage(self):
        for stage, source in STAGES.items():
            with self.subTest(stage):
                self.compile(stage, source)
                self.assertIn("llvmpipe", self.on_vulkan("--compile-only").stdout)

    def test_newer_stages_compile_or_name_their_feature(self):
        self.environment.update(RADV_FORCE_FAMILY="navi21", RADV_PERFTEST="rt")
        for stage, source in NEWER_STAGES.items():
            with self.subTest(stage):
                self.compile(stage, source, "vulkan1.2")
                icd = RADV if RADV and stage.startswith("r") else LAVAPIPE
                status = subprocess.run(
                    [SPVMORPH, "run", "t.spv", "--icd", icd, *VALIDATE, "--compile-only"],
                    cwd=self.folder, env=self.environment, capture_output=True, text=True)
                if icd == RADV or not status.returncode:
                    self.assertEqual((status.returncode, status.stderr), (0, ""))
                else:
                    self.assertRegex(status.stderr, "lacks (meshShader|rayTracingPipeline), for")

    def test_addresses_compile_but_do_not_run(self):
        self.compile("comp", """
            #extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Far { int number; };
            layout(push_constant) uniform Push { Far far; };
            void main() { far.number = 1; }""")
        self.on_vulkan("--compile-only")
        self.assert_fails("we supply no addresses")

    def test_a_forced_radv_compiles_but_does_not_run(self):
        if not RADV:
            return
        self.environment["RADV_FORCE_FAMILY"] = "navi21"
        self.compile("frag", STAGES["frag"])
        self.assertIn("NAVI21", self.on_vulkan("--compile-only", icd=RADV).stdout)
        self.assert_fails("can only compile", icd=RADV)


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
class Refusing(ShaderTest):
    def test_what_the_device_lacks_is_named(self):
        cases = {
            "lacks VK_AMD_gcn_shader, for SPV_AMD_gcn_shader":
                "#extension GL_AMD_gcn_shader : require\n"
            + DATA % 1 + "void main() { data[0] = cubeFaceIndexAMD(vec3(data[0])); }",
            "4096 invocations exceed the device's workgroup size":
                "layout(local_size_x = 64, local_size_y = 64) in;" + EMPTY,
            "1600000 bytes exceed the device's shared memory size":
                "shared vec3 many[100000]; void main() { many[1].x = 1; }",
            "61 sets exceed the device's maxBoundDescriptorSets":
                "layout(set = 60, binding = 0) buffer B { int i; }; void main() { i = 1; }",
            "8000 bytes exceed the device's maxPushConstantsSize": DATA % 1
            + "layout(push_constant) uniform P { float p[2000]; }; void main() { data[0] = p[1]; }",
            "both with and without depth comparison": DATA % 1 + """
                layout(binding = 1) uniform texture2D image;
                layout(binding = 2) uniform sampler both;
                void main() {
                    data[0] = texture(sampler2D(image, both), vec2(0)).r +
                              texture(sampler2DShadow(image, both), vec3(0));
                }""",
        }
        for message, source in cases.items():
            with self.subTest(message):
                self.compile("comp", source)
                self.assert_fails(message)

    def test_a_module_that_is_not_for_vulkan(self):
        self.compile("comp", EMPTY)
        self.assert_fails("not valid for Vulkan", "--target-env", "spv1.3")

    def test_devices_are_chosen_by_index_or_name(self):
        self.compile("comp", EMPTY)
        for device in ("0", "LLVMpipe"):
            self.assertIn("device: llvmpipe", self.on_vulkan("--device", device).stdout)
        for device in ("1", "Voodoo"):
            self.assert_fails(f"no Vulkan device is '{device}'; there are 0: llvmpipe",
                              "--device", device)

    def test_a_bad_driver_or_none(self):
        self.compile("comp", EMPTY)
        self.write("bad.json", "{")
        self.assert_fails("missing.json: No such file", icd="missing.json")
        self.assert_fails("bad.json: not a Vulkan driver", icd="bad.json")
        self.assert_fails("tmp: expected a driver's JSON file", icd="tmp")
        self.environment["VK_DRIVER_FILES"] = self.environment["VK_ICD_FILENAMES"] = "missing.json"
        self.assert_refused(["run", "t.spv", "--on", "vulkan"], "no Vulkan driver works here")

    def test_a_timeout(self):
        self.compile("comp", EMPTY)
        self.assert_fails("took more than 1e-06 s", "--timeout", "0.000001")


class WithoutALoader(CommandTest):
    def test_only_vulkan_is_refused(self):
        self.write("libvulkan.so.1", "")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)
        self.assert_refused(["run", "in.spv", "--on", "vulkan"], "cannot load the Vulkan loader")
        self.run_command("fuzz", "in.spv", "-o", "out.spv", "--seed", 1, "--steps", 1)
