"""`transform`: the builder, configurations, and each transform but Robustness. Results are compared
on the interpreter and, if it is installed, on lavapipe."""

import json
import re
import struct
import subprocess
from collections import Counter

from support import LAVAPIPE, ROOT, CommandTest, instructions

# The last version whose interfaces list only inputs and outputs, and the first that lists all.
VERSIONS = ("spirv1.3", "spirv1.4")
ENVIRONMENTS = ("vulkan1.0", *["vulkan1.1"] * 3, "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3")
ORDER = ["shuffle", "robustness", "first-index-offset", "remap", "rename", "single-entry-point",
         "vertex-pulling"]
OP_LINE, OP_NO_LINE = 8, 317

COMPUTE = """
layout(local_size_x = 4) in;
layout(binding = 0) uniform Scale { int by; int half_; } scale;
layout(binding = 1) buffer Source { int values[8]; } source;
layout(set = 1, binding = 2) buffer Target { int values[8]; } target;
int twice(int value) { return 2 * value; }
int scaled(int value) { return twice(value) * scale.by + scale.half_; }
void main() {
    uint i = gl_GlobalInvocationID.x;
    target.values[i] = scaled(source.values[i + 1]);
}"""

VERTEX = """
layout(binding = 0) uniform Table { vec4 rows[4]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(location = 0) in vec3 place;
layout(location = 1) in uvec2 choice;
void main() {
    gl_Position = vec4(place, weights[gl_VertexIndex]) + rows[choice.x + gl_InstanceIndex];
}"""
VERTEX_BUFFER = ["--vertex-buffer", "20:vertex,0=float32x3@0,1=uint32x2@12"]

# Two buffers of one type, whose set and a member's access come from groups.
GROUPED = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {source} {target}
OpExecutionMode %main LocalSize 1 1 1
OpName %source "source"
OpName %target "target"
OpName %Block "Block"
OpDecorate %Block Block
OpDecorate %first Offset 0
%first = OpDecorationGroup
OpGroupMemberDecorate %first %Block 0
OpDecorate %place DescriptorSet 0
%place = OpDecorationGroup
OpGroupDecorate %place %source %target
OpDecorate %source Binding 0
OpDecorate %target Binding 1
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%int = OpTypeInt 32 1
%Block = OpTypeStruct %int
%to_block = OpTypePointer StorageBuffer %Block
%source = OpVariable %to_block StorageBuffer
%target = OpVariable %to_block StorageBuffer
%main = OpFunction %void None %procedure
%entry = OpLabel
OpCopyMemory %target %source
OpReturn
OpFunctionEnd
"""

# "main" names two entry points. "first" and "second" share `common`.
SEVERAL = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first" {data} {kept}
OpEntryPoint GLCompute %second "second" {data} {other}
OpEntryPoint Vertex %vertex "main" %position %ignored
OpEntryPoint Fragment %fragment "main" %colour
OpExecutionMode %first LocalSize 1 1 1
OpExecutionMode %second LocalSize 1 1 1
OpExecutionMode %fragment OriginUpperLeft
""" + "".join(f'OpName %{name} "{name}"\n' for name in (
    "data", "other", "kept", "position", "ignored", "colour", "common", "local", "size")) + """
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %place DescriptorSet 0
%place = OpDecorationGroup
OpGroupDecorate %place %data %other
OpDecorate %data Binding 0
OpDecorate %other Binding 1
OpDecorate %position BuiltIn Position
OpDecorate %ignored Location 0
OpDecorate %colour Location 0
OpDecorate %local RelaxedPrecision
OpDecorate %seven SpecId 5
OpDecorate %size BuiltIn WorkgroupSize
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%Block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %Block
%to_uint = OpTypePointer StorageBuffer %uint
%private_uint = OpTypePointer Private %uint
%input = OpTypePointer Input %vec4
%output = OpTypePointer Output %vec4
%takes_uint = OpTypeFunction %void %uint
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%seven = OpSpecConstant %uint 7
%size = OpConstantComposite %uvec3 %one %one %one
%black = OpConstantNull %vec4
%data = OpVariable %to_block StorageBuffer
%other = OpVariable %to_block StorageBuffer
%kept = OpVariable %private_uint Private %seven
%position = OpVariable %output Output
%colour = OpVariable %output Output
%ignored = OpVariable %input Input
%common = OpFunction %void None %takes_uint
%value = OpFunctionParameter %uint
%common_entry = OpLabel
%at = OpAccessChain %to_uint %data %zero
OpStore %at %value
OpReturn
OpFunctionEnd
%first = OpFunction %void None %procedure
%first_entry = OpLabel
%loaded = OpLoad %uint %kept
%first_call = OpFunctionCall %void %common %loaded
OpReturn
OpFunctionEnd
%second = OpFunction %void None %procedure
%second_entry = OpLabel
%other_at = OpAccessChain %to_uint %other %zero
%local = OpLoad %uint %other_at
%second_call = OpFunctionCall %void %common %local
OpReturn
OpFunctionEnd
%vertex = OpFunction %void None %procedure
%vertex_entry = OpLabel
OpStore %position %black
OpReturn
OpFunctionEnd
%fragment = OpFunction %void None %procedure
%fragment_entry = OpLabel
OpStore %colour %black
OpReturn
OpFunctionEnd
"""

# SEVERAL with debug information on the second entry point and its buffer.
DESCRIBED = SEVERAL.replace("OpMemoryModel", """
OpExtension "SPV_KHR_non_semantic_info"
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel""").replace("OpName %data", """
%word = OpString "word"
OpName %data""").replace("%common = OpFunction", """
%two = OpConstant %uint 2
%file = OpExtInst %void %debug DebugSource %word
%unit = OpExtInst %void %debug DebugCompilationUnit %one %one %file %two
%basic = OpExtInst %void %debug DebugTypeBasic %word %one %two %zero
%type = OpExtInst %void %debug DebugTypeFunction %zero %void
%described = OpExtInst %void %debug DebugFunction %word %type %file %one %one %unit %word %zero %one
%global = OpExtInst %void %debug DebugGlobalVariable %word %basic %file %one %one %unit %word %other
    %zero
%common = OpFunction""").replace("%other_at =", """
%defined = OpExtInst %void %debug DebugFunctionDefinition %described %second
%scope = OpExtInst %void %debug DebugScope %described
%line = OpExtInst %void %debug DebugLine %file %one %one %zero %zero
%other_at =""")

# SEVERAL with reflection data, in which the validator matches names to entry points.
REFLECTED = SEVERAL.replace("OpMemoryModel", """
OpExtension "SPV_KHR_non_semantic_info"
%reflection = OpExtInstImport "NonSemantic.ClspvReflection.1"
OpMemoryModel""").replace("OpName %data", """
%first_name = OpString "first"
%second_name = OpString "second"
OpName %data""") + """
%first_kernel = OpExtInst %void %reflection Kernel %first %first_name
%second_kernel = OpExtInst %void %reflection Kernel %second %second_name
%argument = OpExtInst %void %reflection ArgumentStorageBuffer %second_kernel %zero %zero %one
"""

# The built-ins are members of a block, and are read by a chain, whole, and by a copy.
MEMBER_INDICES = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %indices %seen
OpDecorate %Indices Block
OpMemberDecorate %Indices 0 BuiltIn InstanceIndex
OpMemberDecorate %Indices 1 BuiltIn VertexIndex
OpDecorate %seen Location 0
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%int = OpTypeInt 32 1
%ivec4 = OpTypeVector %int 4
%Indices = OpTypeStruct %int %int
%input_indices = OpTypePointer Input %Indices
%input_int = OpTypePointer Input %int
%local_int = OpTypePointer Function %int
%output = OpTypePointer Output %ivec4
%one = OpConstant %int 1
%indices = OpVariable %input_indices Input
%seen = OpVariable %output Output
%main = OpFunction %void None %procedure
%entry = OpLabel
%local = OpVariable %local_int Function
%at = OpAccessChain %input_int %indices %one
%alias = OpCopyObject %input_int %at
%chained = OpLoad %int %alias
OpCopyMemory %local %at
%copied = OpLoad %int %local
%whole = OpLoad %Indices %indices
%instance = OpCompositeExtract %int %whole 0
%vertex = OpCompositeExtract %int %whole 1
%all = OpCompositeConstruct %ivec4 %chained %copied %vertex %instance
OpStore %seen %all
OpReturn
OpFunctionEnd
"""

TWO_VERTEX_SHADERS = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %a "a" %place %position
OpEntryPoint Vertex %b "b" %place %position %index
OpName %place "place"
OpName %position "position"
OpName %index "index"
OpDecorate %place Location 0
OpDecorate %position BuiltIn Position
OpDecorate %index BuiltIn VertexIndex
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%input = OpTypePointer Input %vec4
%input_int = OpTypePointer Input %int
%output = OpTypePointer Output %vec4
%place = OpVariable %input Input
%index = OpVariable %input_int Input
%position = OpVariable %output Output
%a = OpFunction %void None %procedure
%a_entry = OpLabel
OpCopyMemory %position %place
OpReturn
OpFunctionEnd
%read_index = OpFunction %void None %procedure
%read_entry = OpLabel
%read = OpLoad %int %index
OpReturn
OpFunctionEnd
%b = OpFunction %void None %procedure
%b_entry = OpLabel
OpCopyMemory %position %place
%call = OpFunctionCall %void %read_index
OpReturn
OpFunctionEnd
"""


def buffer(binding, values, set=0, **more):
    data = [{"offset": 0, "i32": list(values)}]
    return {"set": set, "binding": binding, "size": 4 * len(values), "data": data, **more}


def compute_buffers(moves={}):
    """For COMPUTE, each at the place that `moves` gives it."""
    contents = {(0, 0): [3, 1], (0, 1): range(8), (1, 2): [-1] * 8}
    places = {place: moves.get(place, place) for place in contents}
    return [buffer(places[old][1], contents[old], places[old][0]) for old in contents]


SOURCE, TARGET = list(range(8)), [7, 13, 19, 25, -1, -1, -1, -1]


class TransformTest(CommandTest):
    """Makes t.spv, and transforms it to out.spv."""

    compiled = {}

    def tool(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def compile(self, stage, source, version="spirv1.3", *flags):
        key = (stage, source, version, flags)
        if key not in self.compiled:
            self.write(f"t.{stage}", "#version 460\n" + source)
            self.tool("glslangValidator", "-V", "--target-env", version, *flags, f"t.{stage}",
                      "-o", "t.spv")
            self.compiled[key] = self.read("t.spv")
        self.write("t.spv", self.compiled[key])

    def assemble(self, text, version="spirv1.3"):
        """{name} is a global that only the interfaces of 1.4 and later list."""
        self.write("t.spvasm", re.sub(r"\{(\w+)\}", r"%\1" if version >= "spirv1.4" else "", text))
        self.tool("spirv-as", "--target-env", version.replace("spirv", "spv"), "t.spvasm",
                  "-o", "t.spv")
        self.validate("t.spv")

    def validate(self, module):
        self.tool("spirv-val", "--target-env", ENVIRONMENTS[self.read(module)[5]], module)

    def transform(self, *options, source="t.spv", to="out.spv"):
        if source == to:
            source = (self.folder / source).replace(self.folder / "earlier.spv")
        done = self.run_command("transform", source, "-o", to, *options)
        self.validate(to)
        return json.loads(done.stdout)

    def attempt(self, *options):
        """The exit status and the message, where either outcome is allowed."""
        child = self.start_command("transform", "t.spv", "-o", "out.spv", *options)
        message = child.communicate()[1]
        self.assertIn(child.returncode, (0, 1), message)
        return child.returncode, message

    def refuses(self, options, *fragments):
        self.assert_refused(["transform", "t.spv", "-o", "refused.spv", *options], *fragments)

    def configuration(self, *transforms):
        self.write("c.json", json.dumps({"format": 1, "transforms": transforms}))
        return ["--config", "c.json"]

    def text(self, module="out.spv"):
        return self.tool("spirv-dis", "--no-header", "--no-indent", module)

    def interface(self, name="main", module="out.spv"):
        return re.search(f'OpEntryPoint .* "{name}"(.*)', self.text(module))[1].split()

    def variable_at(self, set, binding):
        text = self.text()
        [variable] = [name for name in re.findall(fr"OpDecorate (\S+) Binding {binding}\n", text)
                      if f"OpDecorate {name} DescriptorSet {set}\n" in text]
        return variable

    def result(self, module="out.spv", *options, device=True, status=0, **inputs):
        """The words of all parts, on which the interpreter and lavapipe agree."""
        self.write("inputs.json", json.dumps({"version": 1, "groups": [1, 1, 1], **inputs}))
        on = ["--compare", "--icd", LAVAPIPE] if device and LAVAPIPE and not status else []
        done = self.run_command("run", module, "--inputs", "inputs.json", "--raw", "raw.bin",
                                *on, *options, status=status)
        if status:
            return done.stderr
        return [word for word, in struct.iter_unpack("<i", self.read("raw.bin"))]


class Builder(TransformTest):
    def drawn(self, *options):
        """The configuration, and the outputs unless a transform gave its error."""
        (self.folder / "out.spv").unlink(missing_ok=True)
        command = ["transform", "t.spv", "-o", "out.spv", *options]
        printed = self.start_command(*command, "--print-config")
        configuration, message = printed.communicate()
        self.assertIn(printed.returncode, (0, 1), message)
        if printed.returncode:
            self.assertEqual(len(message.splitlines()), 1, message)
            self.assertNotRegex(message, "(?i)invalid|bug")
            self.assertFalse((self.folder / "out.spv").exists())
            return json.loads(configuration), None
        return json.loads(configuration), self.transform(*options)

    def test_over_many_seeds_each_transform_takes_effect(self):
        for version in VERSIONS:
            self.compile("vert", VERTEX, version)
            effective, modules = set(), []
            for seed in range(30):
                _, outputs = self.drawn("--random", seed, "--set", "all")
                if outputs:
                    modules.append(self.read("out.spv"))
                    effective |= {step["transform"] for step in outputs["transforms"]
                                  if step["changes"]}
            # There is only one entry point, and nothing unused to delete with the others.
            self.assertEqual(effective | {"single-entry-point"}, set(ORDER))
            self.assertEqual(len(set(modules)), len(modules))
            self.assertGreater(len(modules), 15)

    def test_wild_values_reach_the_errors_and_their_configuration_repeats_them(self):
        self.compile("vert", VERTEX)
        runs = (self.drawn("--random", seed, "--set", "all") for seed in range(200))
        configuration = next(configuration for configuration, outputs in runs if not outputs)
        self.refuses(self.configuration(*configuration["transforms"]), "t.spv")

    def test_a_drawn_entry_point_is_one_of_the_module_after_renaming(self):
        self.assemble(SEVERAL, "spirv1.4")
        models = Counter()
        for seed in range(24):
            if self.drawn("--rename", "--random", seed, "--draw", "single-entry-point")[1]:
                models.update(re.findall(r'OpEntryPoint (\w+) \S+ "tint_symbol', self.text()))
        self.assertEqual(set(models), {"GLCompute", "Vertex", "Fragment"})
        self.assertGreater(sum(models.values()), 12)

    def test_the_sets_have_their_order(self):
        self.compile("vert", VERTEX)
        for name, order in ("all", ORDER), ("platform-independent", ORDER[1:]):
            runs = (self.drawn("--random", seed, "--set", name) for seed in range(20))
            steps = next(configuration for configuration, outputs in runs if outputs)["transforms"]
            self.assertEqual([step["transform"] for step in steps][:len(order)], order)

    def test_a_seed_and_its_printed_configuration_fix_the_bytes_or_the_error(self):
        self.compile("vert", VERTEX, "spirv1.4")
        for seed in *range(8), 2**64 - 1:
            configuration, outputs = self.drawn("--random", seed, "--set", "random")
            module = outputs and self.read("out.spv")
            self.write("c.json", json.dumps(configuration))
            for options in ["--random", seed, "--set", "random"], ["--config", "c.json"]:
                self.assertEqual(self.drawn(*options), (configuration, outputs))
                self.assertEqual(outputs and self.read("out.spv"), module)

    def test_every_byte_counts_towards_the_seed(self):
        self.compile("comp", COMPUTE)
        contents = [b"", b"\0", bytes(4000), bytes(3999) + b"\1", b"\1" + bytes(3999), bytes(4000)]
        seeds = []
        for content in contents:
            self.write("bytes", content)
            [step] = self.drawn("--random-bytes", "bytes", "--draw", "shuffle")[0]["transforms"]
            seeds.append(step["seed"])
        self.assertEqual(len(set(seeds)), 5)
        self.assertEqual(seeds[2], seeds[5])

    def test_a_runner_can_follow_the_outputs(self):
        self.compile("comp", COMPUTE, "spirv1.4")
        followed = 0
        for seed in range(12):
            _, outputs = self.drawn("--random", seed, "--set", "all")
            if not outputs:
                continue
            moves = {tuple(moved["from"]): (moved["set"], moved["binding"])
                     for moved in outputs["bindings"]}
            buffers, name = compute_buffers(moves), outputs["names"].get("main", "main")
            if len({(each["set"], each["binding"]) for each in buffers}) == 3:
                words = self.result("out.spv", "--entry-point", name, buffers=buffers, device=False)
                self.assertIn(words, (TARGET, SOURCE + TARGET, TARGET + SOURCE))
                followed += bool(moves)
        self.assertGreater(followed, 2)

    def test_the_first_error_ends_the_run_and_leaves_the_output_as_it_was(self):
        self.compile("comp", COMPUTE)
        self.write("refused.spv", "earlier")
        self.refuses(["--rename", "--single-entry-point", "main", "--vertex-pulling", "other"],
                     "t.spv", "main")
        self.assertEqual(self.read("refused.spv"), b"earlier")

    def test_outputs_are_merged(self):
        self.compile("vert", VERTEX)
        outputs = self.transform(
            "--remap", "0:1=2:2", "--first-index-offset", "0:1", "--rename-reserved", "msl",
            *self.configuration({"transform": "rename", "names": {"main": "start"}},
                                {"transform": "remap", "bindings": [
                                    {"from": [2, 2], "to": [3, 3]},
                                    {"from": [0, 1], "to": [1, 0]}]},
                                {"transform": "rename", "names": {"start": "begin"}}))
        self.assertCountEqual(outputs["bindings"], [
            {"set": 3, "binding": 3, "content": "original", "from": [0, 1]},
            {"set": 1, "binding": 0, "content": "first-indices", "first_vertex_offset": 0,
             "first_instance_offset": 4}])
        self.assertIn(f'"{outputs["names"]["main"]}"', re.search("OpEntryPoint.*", self.text())[0])


class Configurations(TransformTest):
    def test_flags_files_and_printed_configurations_agree(self):
        self.compile("vert", VERTEX, "spirv1.4")
        attributes = [{"format": "float32x3", "offset": 0, "location": 0},
                      {"format": "uint32x2", "offset": 12, "location": 1}]
        cases = [
            (["--shuffle", 7], {"transform": "shuffle", "seed": "7"}),
            (["--shuffle", 2**64 - 1], {"transform": "shuffle", "seed": str(2**64 - 1)}),
            (["--robustness", "--exempt", "uniform"],
             {"transform": "robustness", "exempt": ["uniform"]}),
            (["--first-index-offset", "2:3"],
             {"transform": "first-index-offset", "set": 2, "binding": 3}),
            (["--remap", "0:1=1:2", "--access", "0:1=undefined", "--no-collisions"],
             {"transform": "remap", "bindings": [{"from": [0, 1], "to": [1, 2]}],
              "access": [{"at": [0, 1], "mode": "undefined"}], "allow_collisions": False}),
            (["--rename"], {"transform": "rename"}),
            (["--rename-reserved", "msl"], {"transform": "rename", "reserved": "msl"}),
            (["--single-entry-point", "main", "--stage", "vertex"],
             {"transform": "single-entry-point", "name": "main", "stage": "vertex"}),
            (["--vertex-pulling", "main", *VERTEX_BUFFER, "--pulling-set", 3],
             {"transform": "vertex-pulling", "entry_point": "main", "set": 3,
              "buffers": [{"stride": 20, "step": "vertex", "attributes": attributes}]}),
        ]
        for flags, step in cases:
            with self.subTest(flags):
                outputs = self.transform(*flags)
                printed = self.transform(*flags, "--print-config")
                self.assertEqual(self.transform(*self.configuration(step), "--print-config"),
                                 printed)
                for steps in [step], printed["transforms"]:
                    self.assertEqual(self.transform(*self.configuration(*steps), to="again.spv"),
                                     outputs)
                    self.assertEqual(self.read("again.spv"), self.read("out.spv"))

    def test_transforms_run_in_the_order_given(self):
        self.compile("comp", COMPUTE)
        outputs = self.transform("--single-entry-point", "main", "--rename", "--shuffle", 1)
        self.assertEqual([step["transform"] for step in outputs["transforms"]],
                         ["single-entry-point", "rename", "shuffle"])

    def test_robustness_may_run_again_after_pulling(self):
        self.compile("vert", VERTEX)
        outputs = self.transform("--robustness", "--vertex-pulling", "main", *VERTEX_BUFFER,
                                 "--robustness")
        self.assertEqual([step["transform"] for step in outputs["transforms"]],
                         ["robustness", "vertex-pulling", "robustness"])
        self.result(buffers=[buffer(0, [0] * 5, set=4)], device=False)

    def test_a_file_as_an_editor_saves_it(self):
        self.compile("comp", COMPUTE)
        self.transform("--shuffle", 7)
        self.write("c.json", '\ufeff{"format": 1,\r\n"transforms": [\r\n'
                             '\t{"seed": 7, "transform": "shuffle"}]}\r\n')
        self.transform("--config", "c.json", to="again.spv")
        self.assertEqual(self.read("again.spv"), self.read("out.spv"))

    def test_bad_files_are_refused_with_their_cause(self):
        self.compile("comp", COMPUTE)
        self.refuses(["--config", "absent.json"], "absent.json")
        self.refuses(["--random-bytes", "absent.bin", "--set", "all"], "absent.bin")
        for content, cause in [
            ("", ""), ('{"format": 1, "transforms": [', ""), ("[]", ""),
            ('{"format": 2, "transforms": []}', "format"),
            ('{"format": 1, "transforms": 3}', "transforms"),
            ('{"format": 1, "transforms": [], "extra": 0}', "extra"),
        ]:
            with self.subTest(content):
                self.write("c.json", content)
                self.refuses(["--config", "c.json"], "c.json", cause)
        pulling = {"transform": "vertex-pulling", "entry_point": "main"}
        wide = {"format": "float64", "offset": 0, "location": 0}
        for step, cause in [
            (3, ""), ({}, "transform"), ({"transform": "sort"}, "sort"),
            ({"transform": "shuffle", "sead": 1}, "sead"),
            *(({"transform": "shuffle", "seed": seed}, "seed")
              for seed in (-1, 1.5, "7x", "", str(2**64), None)),
            ({"transform": "robustness", "exempt": ["private"]}, "private"),
            ({"transform": "robustness", "exempt": "uniform"}, "exempt"),
            ({"transform": "first-index-offset", "set": 2**32, "binding": 0}, "set"),
            ({"transform": "remap", "bindings": [{"from": [0], "to": [1, 2]}]}, "from"),
            ({"transform": "remap", "bindings": [{"from": [0, 1]}]}, "to"),
            ({"transform": "remap", "access": [{"at": [0, 1], "mode": "append"}]}, "append"),
            ({"transform": "remap", "allow_collisions": "yes"}, "allow_collisions"),
            ({"transform": "rename", "reserved": "wgsl"}, "wgsl"),
            ({"transform": "rename", "names": {"main": 1}}, ""),
            ({"transform": "single-entry-point"}, "name"),
            ({"transform": "single-entry-point", "name": "main", "stage": "pixel"}, "pixel"),
            ({**pulling, "buffers": [{"stride": 4, "step": "patch"}]}, "patch"),
            ({**pulling, "buffers": [{"stride": 4, "step": "vertex", "attributes": [wide]}]},
             "float64"),
        ]:
            with self.subTest(step):
                self.refuses(self.configuration(step), "c.json", cause)

    def test_bad_flags_are_bad_usage(self):
        self.compile("comp", COMPUTE)
        for flags in [
            "--shuffle x", "--shuffle -1", "--exempt uniform", "--robustness --exempt private",
            "--first-index-offset 1", "--first-index-offset 0:4294967296", "--remap 0:1",
            "--remap 0:1=1:2x", "--access 0:1=append", "--rename-reserved wgsl", "--stage vertex",
            "--single-entry-point main --stage pixel", "--vertex-buffer 4:vertex",
            "--vertex-pulling main --vertex-buffer 4:patch", "--pulling-set 1",
            "--vertex-pulling main --vertex-buffer 4:vertex,0=float64@0", "--set all",
            "--random 1 --set some", "--random 1 --draw sort", "--draw shuffle",
        ]:
            with self.subTest(flags):
                self.run_command("transform", "t.spv", "-o", "out.spv", *flags.split(), status=2)
                self.assertFalse((self.folder / "out.spv").exists())

    def test_an_invalid_module_is_refused(self):
        self.compile("comp", COMPUTE)
        self.write("t.spv", self.read("t.spv")[:-8])
        self.refuses(["--rename"], "t.spv")


class Shuffle(TransformTest):
    def covered(self, module):
        """Each instruction with the OpLine that covers it."""
        ends_block = range(249, 256)
        line, pairs = None, Counter()
        for opcode, words in instructions(self.folder / module):
            if opcode in (OP_LINE, OP_NO_LINE):
                line = words or None
                continue
            pairs[opcode, words, line] += 1
            if opcode in ends_block:
                line = None
        return pairs

    def assert_only_the_order_changes(self, seeds=6):
        modules = {self.read("t.spv")}
        for seed in range(seeds):
            self.transform("--shuffle", seed)
            self.assertEqual(self.covered("out.spv"), self.covered("t.spv"))
            modules.add(self.read("out.spv"))
        self.assertGreaterEqual(len(modules), seeds)  # A small module has few orders.

    def test_results_stay_with_and_without_lines(self):
        for version, *flags in [["spirv1.0"], ["spirv1.4", "-g"]]:
            with self.subTest(flags):
                self.compile("comp", COMPUTE, version, *flags)
                self.assert_only_the_order_changes()
                self.assertEqual(self.result(buffers=compute_buffers()), SOURCE + TARGET)

    def test_groups_entry_points_and_lines(self):
        for text in GROUPED, DESCRIBED, (ROOT / "tests/modules/odd_shapes.spvasm").read_text():
            self.assemble(text)
            self.assert_only_the_order_changes()

    def test_forward_pointers_stay_ahead_of_their_uses(self):
        self.compile("comp", """
            #extension GL_EXT_buffer_reference : enable
            layout(buffer_reference) buffer Odd;
            layout(buffer_reference) buffer Even { Odd next; int value; };
            layout(buffer_reference) buffer Odd { Even next; Odd self; };
            layout(binding = 0) buffer Root { Even head; int found; };
            void main() { found = head.next.self.next.value; }""", "spirv1.5")
        self.assert_only_the_order_changes(20)

    def test_each_section_is_permuted(self):
        self.assemble(SEVERAL.replace("Shader", "Shader\nOpCapability Int64", 1))
        orders = {pattern: set() for pattern in (
            "OpCapability.*", "OpEntryPoint.*", "OpExecutionMode.*", "OpName.*", "OpDecorate.*",
            ".*OpType.*", ".*OpVariable.*", ".*OpFunction .*")}
        for seed in range(8):
            self.transform("--shuffle", seed)
            text = self.tool("spirv-dis", "--raw-id", "out.spv")
            for pattern, seen in orders.items():
                seen.add(tuple(re.findall(pattern, text)))
        self.assertEqual([pattern for pattern, seen in orders.items() if len(seen) == 1], [])


class BindingRemapper(TransformTest):
    def access(self, name):
        """The access decorations of a buffer, on itself or on its type's first member."""
        text = self.text()
        pointer = re.search(fr"%{name} = OpVariable (\S+)", text)[1]
        block = re.search(fr"{pointer} = OpTypePointer \w+ (\S+)", text)[1]
        return set(re.findall(fr"Decorate (?:%{name}|{block} 0) (Non\w+able|Aliased)", text))

    def test_a_cycle_of_moves_keeps_results_and_its_inverse_restores_the_module(self):
        moves = {(0, 0): (0, 1), (0, 1): (1, 2), (1, 2): (0, 0)}

        def flags(pairs):
            return [f"--remap={a}:{b}={c}:{d}" for (a, b), (c, d) in pairs]

        for version in "spirv1.0", "spirv1.4":
            self.compile("comp", COMPUTE, version)
            outputs = self.transform(*flags(moves.items()), "--remap", "9:9=0:0", "--no-collisions")
            self.assertCountEqual(outputs["bindings"], [
                {"set": new[0], "binding": new[1], "content": "original", "from": list(old)}
                for old, new in moves.items()])
            self.assertEqual(self.result(buffers=compute_buffers(moves)), TARGET + SOURCE)
            self.transform(*flags((new, old) for old, new in moves.items()), source="out.spv")
            self.assertEqual(self.text(), self.text("t.spv"))

    def test_unmatched_keys_change_nothing(self):
        self.compile("comp", COMPUTE)
        outputs = self.transform("--remap", "5:5=0:0", "--access", "6:6=read")
        self.assertEqual((outputs["transforms"][0]["changes"], outputs["bindings"]), (0, []))
        self.assertEqual(self.read("out.spv"), self.read("t.spv"))

    def test_access_modes_are_keyed_by_the_original_binding(self):
        for version in "spirv1.0", "spirv1.4":
            self.compile("comp", COMPUTE, version)
            self.transform("--remap", "0:1=1:2", "--remap", "1:2=0:1", "--access", "0:1=read",
                           "--access", "1:2=write")
            self.assertEqual((self.access("source"), self.access("target")),
                             ({"NonWritable"}, {"NonReadable"}))
            buffers = compute_buffers({(0, 1): (1, 2), (1, 2): (0, 1)})
            self.assertEqual(self.result(buffers=buffers), TARGET)
            self.transform("--access", "0:1=undefined", "--access", "1:2=read-write",
                           source="out.spv")
            self.assertNotRegex(self.text(), "NonWritable|NonReadable")

    def test_one_of_a_group_moves_and_a_shared_type_is_not_edited_for_both(self):
        for version in VERSIONS:
            self.assemble(GROUPED, version)
            self.transform("--remap", "0:0=2:0", "--access", "0:0=read")
            self.assertEqual((self.access("source"), self.access("target")),
                             ({"NonWritable"}, set()))
            self.assertEqual(self.result(buffers=[buffer(0, [5], 2), buffer(1, [0])]), [5])

    def test_access_is_cleared_for_one_user_of_a_shared_type(self):
        shared = GROUPED.replace("%first = ", "OpDecorate %first NonWritable\n%first = ").replace(
            "%source = ", "%to_int = OpTypePointer StorageBuffer %int\n"
                          "%zero = OpConstant %int 0\n%source = ")
        for read in ("%at = OpAccessChain %to_int %target %zero\n%part = OpLoad %int %at",
                     "%all = OpLoad %Block %target\n%part = OpCompositeExtract %int %all 0"):
            for version in VERSIONS:
                with self.subTest(read=read, version=version):
                    self.assemble(shared.replace("OpCopyMemory %target %source",
                                                 f"%own = OpLoad %Block %source\n{read}"), version)
                    self.transform("--access", "0:1=read-write")
                    self.assertEqual((self.access("source"), self.access("target")),
                                     ({"NonWritable"}, set()))
                    self.assertEqual(self.result(buffers=[buffer(0, [5]), buffer(1, [6])]), [6])

    def test_a_shared_type_is_cloned_if_only_some_members_restrict_access(self):
        shared = GROUPED.replace("%first = ", "OpDecorate %first NonWritable\n%first = ").replace(
            "OpDecorate %place", "OpMemberDecorate %Block 1 Offset 4\nOpDecorate %place").replace(
            "OpTypeStruct %int", "OpTypeStruct %int %int").replace(
            "OpCopyMemory %target %source", "%all = OpLoad %Block %source")
        self.assemble(shared)
        self.transform("--access", "0:1=read-write")
        self.assertEqual(self.text().count("OpTypeStruct"), 2)
        self.assertEqual(self.access("target"), set())
        self.refuses(["--access", "0:0=read-write"], "0:0", "used whole")

    def test_access_that_the_code_or_the_resource_contradicts(self):
        for version in "spirv1.0", "spirv1.4":
            self.compile("comp", COMPUTE, version)
            self.refuses(["--access", "1:2=read"], "t.spv", "1:2")
            self.refuses(["--access", "0:1=write"], "t.spv", "0:1")
            self.refuses(["--access", "0:0=read"], "t.spv", "0:0", "storage buffer")
        self.assemble(GROUPED)
        self.refuses(["--access", "0:1=read"], "0:1")
        self.refuses(["--access", "0:0=write"], "0:0")
        self.compile("comp", """
            layout(binding = 0) buffer Counter { uint count; };
            layout(binding = 1) buffer Sized { uint unread[]; };
            layout(binding = 2, r32ui) uniform uimage2D picture;
            void main() { imageStore(picture, ivec2(0), uvec4(atomicAdd(count, unread.length()))); }
            """)
        self.refuses(["--access", "0:0=read"], "0:0")
        self.refuses(["--access", "0:0=write"], "0:0")
        self.refuses(["--access", "0:2=write"], "0:2", "storage buffer")
        self.transform("--access", "0:1=write")

    def test_a_new_collision_is_refused_or_aliased(self):
        for version in "spirv1.0", "spirv1.4":
            self.compile("comp", COMPUTE, version)
            self.refuses(["--remap", "1:2=0:1", "--no-collisions"], "t.spv", "0:1")
            self.transform("--remap", "1:2=0:1")
            self.assertEqual((self.access("source"), self.access("target"), self.access("scale")),
                             ({"Aliased"}, {"Aliased"}, set()))
            self.transform("--remap", "0:1=3:3", "--no-collisions", source="out.spv")

    def test_resources_of_different_entry_points_do_not_collide(self):
        apart = SEVERAL.replace('"second" {data}', '"second"')
        self.assemble(apart.replace("%second_call = OpFunctionCall %void %common %local", ""))
        self.transform("--remap", "0:1=0:0", "--no-collisions")
        self.assertNotIn("Aliased", self.text())

    def test_nor_do_they_among_many_entry_points(self):
        sections = [
            'OpEntryPoint GLCompute %f# "e#"', "OpExecutionMode %f# LocalSize 1 1 1",
            "OpDecorate %v# DescriptorSet 0\nOpDecorate %v# Binding #",
            "%v# = OpVariable %to_block StorageBuffer",
            "%f# = OpFunction %void None %procedure\n%l# = OpLabel\n%x# = OpLoad %Block %v#\n"
            "OpReturn\nOpFunctionEnd"]
        text = GROUPED
        for each, before in zip(sections, ["OpEntryPoint", "OpExecutionMode", "OpDecorate %Block",
                                           "%source = OpVariable", "%main = OpFunction"]):
            text = text.replace(before, "".join(each.replace("#", str(n)) + "\n"
                                                for n in range(2, 72)) + before)
        self.assemble(text)
        self.transform("--remap", "0:70=0:71", "--no-collisions")
        self.refuses(["--remap", "0:0=0:1", "--no-collisions"], "0:1")

    def test_an_untyped_variable_is_not_overlooked(self):
        """By number, for older assemblers: the capability, the pointer type and the variable."""
        self.write("t.spvasm", GROUPED.format(source="%source", target="%target").replace(
            "OpMemoryModel", 'OpCapability !4473\nOpExtension "SPV_KHR_untyped_pointers"\n'
                             "OpMemoryModel").replace(
            "%target = OpVariable %to_block StorageBuffer", "").replace(
            "%source =", "!0x31141 %untyped !12\n!0x51142 %untyped %target !12 %Block\n%source ="))
        self.tool("spirv-as", "--target-env", "spv1.5", "t.spvasm", "-o", "t.spv")
        status, message = self.attempt("--shuffle", 1)
        if status and ("4473" in message or "4417" in message):
            self.skipTest("the validator lacks untyped pointers")
        self.assertEqual(status, 0, message)
        self.refuses(["--remap", "0:0=0:1", "--no-collisions"], "t.spv", "collide")
        self.refuses(["--access", "0:0=read"], "untyped pointers")
        status, message = self.attempt("--remap", "0:1=2:2")
        self.assertEqual(status, 0, message)

    def test_a_pointer_that_is_returned_is_not_said_to_be_read(self):
        self.assemble("OpCapability VariablePointers" + GROUPED.replace("%source = ", """
            %getter = OpTypeFunction %to_block
            %zeros = OpConstantNull %Block
            %source = """).replace("OpCopyMemory %target %source", """
            %got = OpFunctionCall %to_block %get
            OpStore %got %zeros""") + """
            %get = OpFunction %to_block None %getter
            %get_entry = OpLabel
            OpReturnValue %target
            OpFunctionEnd""")
        self.refuses(["--access", "0:1=read"], "0:1")
        self.refuses(["--access", "0:1=write"], "0:1", "cannot be checked")
        self.transform("--access", "0:1=read-write")

    def test_aliased_replaces_restrict(self):
        self.assemble(GROUPED.replace("%place = ", "OpDecorate %place Restrict\n%place = "))
        self.transform("--remap", "0:0=0:1")
        self.assertEqual((self.access("source"), self.access("target")), ({"Aliased"}, {"Aliased"}))
        self.assertNotIn("Restrict", self.text())


class Renamer(TransformTest):
    def names(self, module="out.spv"):
        return re.findall(r'Op(?:EntryPoint|Name|MemberName) .*"(.*)"', self.text(module))

    def test_names_are_numbered_by_appearance_and_the_inverse_restores_the_bytes(self):
        for version, *flags in [["spirv1.3"], ["spirv1.4", "-g"]]:
            self.compile("comp", COMPUTE, version, *flags)
            names = self.transform("--rename")["names"]
            originals = list(dict.fromkeys(self.names("t.spv")))
            self.assertEqual(names, {name: f"tint_symbol_{i}" if i else "tint_symbol"
                                     for i, name in enumerate(originals)})
            self.assertEqual(self.names(), [names[name] for name in self.names("t.spv")])
            self.assertEqual(self.result("out.spv", "--entry-point", "tint_symbol",
                                         buffers=compute_buffers()), SOURCE + TARGET)
            inverse = {"transform": "rename", "names": {new: old for old, new in names.items()}}
            self.transform(*self.configuration(inverse), source="out.spv")
            self.assertEqual(self.read("out.spv"), self.read("t.spv"))

    def test_other_strings_stay(self):
        self.assemble((ROOT / "tests/modules/odd_shapes.spvasm").read_text().replace(
            'OpName %step "step"', 'OpName %step "odd.glsl"\nOpName %half ""'))
        names = self.transform("--rename")["names"]
        self.assertEqual(set(names), {"fragment", "compute", "odd.glsl"})
        self.assertEqual(re.findall('"(?!tint_symbol)([^"\n]*)"', self.text()),
                         ["SPV_KHR_non_semantic_info", "NonSemantic.Notes", "odd.glsl", ""])

    def name_members(self, *names):
        self.assemble(GROUPED.replace("OpDecorate %Block Block", "".join(
            f'OpMemberName %Block 0 "{name}"\n' for name in names) + "OpDecorate %Block Block"))

    def test_reserved_words_of_each_language_avoid_the_names_that_remain(self):
        self.name_members("tint_symbol", "tint_symbol_2", "gl_Mine", "vec4", "cbuffer", "kernel",
                          "float", "plain")
        for language, words in [("glsl", {"gl_Mine", "vec4"}), ("hlsl", {"cbuffer"}),
                                ("msl", {"kernel"})]:
            names = self.transform("--rename-reserved", language)["names"]
            self.assertEqual(set(names) - {"main"}, words | {"float"})
            self.assertEqual(len(set(self.names())), len(set(self.names("t.spv"))))

    def test_awkward_names_are_mapped_one_to_one(self):
        self.name_members("tint_symbol_1", "tint_symbol", 'a\\"b\\\\', "größe\t\n")
        names = self.transform("--rename")["names"]
        self.assertLessEqual({'a"b\\', "größe\t\n"}, set(names))
        self.assertEqual(len(set(names.values())), len(names))
        inverse = {"transform": "rename", "names": {new: old for old, new in names.items()}}
        self.transform(*self.configuration(inverse), source="out.spv")
        self.assertEqual(self.read("out.spv"), self.read("t.spv"))

    def test_a_name_that_has_gone_is_not_mapped_to_a_later_symbol(self):
        self.assemble(SEVERAL)
        names = self.transform(
            "--rename", "--single-entry-point", "tint_symbol_1", "--rename")["names"]
        self.assertEqual(names["second"], "tint_symbol")
        self.assertNotIn("first", names)
        self.assertCountEqual(names.values(), self.names())

    def test_an_entry_point_that_reflection_names_is_not_renamed(self):
        self.assemble(REFLECTED)
        self.refuses(["--rename"], "rename", "ClspvReflection")

    def test_a_map_may_not_make_two_entry_points_the_same(self):
        self.assemble(SEVERAL)
        self.refuses(self.configuration({"transform": "rename", "names": {"first": "second"}}),
                     "second")


class SingleEntryPoint(TransformTest):
    def test_only_what_the_entry_point_needs_remains(self):
        for version in VERSIONS:
            self.assemble(SEVERAL, version)
            for choice, kept, functions in [
                (["first"], "data kept common size", 2),
                (["second"], "data other common local size", 2),
                (["main", "--stage", "vertex"], "position ignored size", 1),
                (["main", "--stage", "fragment"], "colour size", 1),
            ]:
                with self.subTest(version=version, choice=choice):
                    self.transform("--single-entry-point", *choice)
                    text = self.text()
                    self.assertCountEqual(re.findall(r'OpName \S+ "(\w+)"', text), kept.split())
                    self.assertEqual(text.count("OpEntryPoint"), 1)
                    self.assertEqual(text.count("OpFunctionEnd"), functions)
                    self.assertEqual(text.count("OpType"), SEVERAL.count("OpType"))
                    self.assertIn("SpecId 5", text)
                    again = self.transform("--single-entry-point", choice[0], source="out.spv",
                                           to="again.spv")
                    self.assertEqual(again["transforms"][0]["changes"], 0)
                    self.assertEqual(self.read("again.spv"), self.read("out.spv"))

    def test_results_stay(self):
        for version in VERSIONS:
            self.assemble(SEVERAL, version)
            self.transform("--single-entry-point", "first")
            self.assertEqual(self.result(specializations=[{"id": 5, "value": 9}]), [9])
            self.transform("--single-entry-point", "second")
            self.assertEqual(self.result(buffers=[buffer(0, [0]), buffer(1, [4])]), [4, 4])

    def test_an_unused_global_leaves_the_interface(self):
        self.assemble(SEVERAL.replace("{kept}", "{kept} {other}"), "spirv1.4")
        self.transform("--single-entry-point", "first")
        self.assertEqual(self.interface("first"), ["%data", "%kept"])

    def test_operands_of_execution_modes_stay(self):
        self.assemble(SEVERAL.replace("OpDecorate %size BuiltIn WorkgroupSize", "").replace(
            "OpExecutionMode %second LocalSize 1 1 1",
            "OpExecutionModeId %second LocalSizeId %seven %one %one"), "spirv1.6")
        self.transform("--single-entry-point", "second")
        self.assertEqual(self.text().count("LocalSizeId"), 1)
        self.transform("--single-entry-point", "first")
        self.assertNotIn("LocalSizeId", self.text())

    def test_debug_information_about_what_is_deleted(self):
        source = COMPUTE + """
            layout(binding = 7) buffer Spare { int spare; };
            int uncalled() { int local = spare; return local; }"""
        self.compile("comp", source, "spirv1.4", "-g", "--keep-uncalled")
        self.transform("--single-entry-point", "main")
        self.assertNotIn("Binding 7", self.text())
        self.assertEqual(self.text().count("OpFunctionEnd"), 3)
        self.assertEqual(self.result(buffers=compute_buffers()), SOURCE + TARGET)
        for version in VERSIONS:
            self.assemble(DESCRIBED, version)
            self.transform("--single-entry-point", "first")
            self.assertNotIn("%other", self.text())
            self.assertEqual(self.result(), [7])

    def test_reflection_on_what_is_deleted_goes_too(self):
        self.assemble(REFLECTED)
        self.transform("--single-entry-point", "first")
        self.assertEqual(re.findall(r"OpExtInst %void \S+ (\w+)", self.text()), ["Kernel"])

    def test_payloads_that_are_used_by_their_location_stay(self):
        self.compile("rgen", """
            #extension GL_NV_ray_tracing : require
            layout(binding = 0) uniform accelerationStructureNV scene;
            layout(location = 0) rayPayloadNV vec4 payload;
            layout(location = 1) callableDataNV vec4 argument;
            void main() {
                traceNV(scene, 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 1.0, 0);
                executeCallableNV(0, 1);
            }""")
        self.transform("--single-entry-point", "main")
        self.assertCountEqual(re.findall(r"%(\w+) = OpVariable", self.text()),
                              ["scene", "payload", "argument"])

    def test_errors(self):
        self.assemble(SEVERAL)
        self.refuses(["--single-entry-point", "third"], "t.spv", "third")
        self.refuses(["--single-entry-point", "main"], "t.spv", "main", "stage")
        self.refuses(["--single-entry-point", "first", "--stage", "vertex"], "t.spv", "first")


class FirstIndexOffset(TransformTest):
    def test_the_block_is_listed_from_1_4_by_the_entry_points_that_use_it(self):
        for version in VERSIONS:
            self.assemble(TWO_VERTEX_SHADERS, version)
            self.transform("--first-index-offset", "1:2")
            block = [self.variable_at(1, 2)] if version == "spirv1.4" else []
            self.assertCountEqual(self.interface("b"), ["%place", "%position", "%index", *block])
            self.assertEqual(self.interface("a"), ["%place", "%position"])

    def test_each_declared_built_in_has_a_member(self):
        for index, offsets in [("gl_VertexIndex", {"first_vertex_offset": 0}),
                               ("gl_InstanceIndex", {"first_instance_offset": 0})]:
            self.compile("vert", f"void main() {{ gl_Position = vec4({index}); }}", "spirv1.0")
            self.assertEqual(self.transform("--first-index-offset", "0:0")["bindings"],
                             [{"set": 0, "binding": 0, "content": "first-indices", **offsets}])

    def test_every_read_of_a_member_is_offset(self):
        for version in VERSIONS:
            self.assemble(MEMBER_INDICES, version)
            self.transform("--first-index-offset", "0:0")
            self.assertEqual(self.result(buffers=[buffer(0, [100, 7])]),
                             [word for i in range(100, 116) for word in (i, i, i, 7)])

    def test_without_a_vertex_shader_or_a_built_in_it_does_nothing(self):
        for stage, source in ("comp", COMPUTE), ("vert", "void main() { gl_Position = vec4(0); }"):
            self.compile(stage, source)
            self.assertEqual(self.transform("--first-index-offset", "0:0")["bindings"], [])
            self.assertEqual(self.read("out.spv"), self.read("t.spv"))

    def test_an_occupied_binding(self):
        self.compile("vert", VERTEX)
        self.refuses(["--first-index-offset", "0:1"], "t.spv", "0:1")


class VertexPulling(TransformTest):
    def test_the_interface_rule(self):
        for version in "spirv1.0", *VERSIONS:
            self.compile("vert", VERTEX, version)
            before = self.interface(module="t.spv")
            outputs = self.transform("--vertex-pulling", "main", *VERTEX_BUFFER,
                                     "--vertex-buffer", "0:instance")
            self.assertEqual([(each["set"], each["binding"], each["buffer"], each["step"])
                              for each in outputs["bindings"]],
                             [(4, 0, 0, "vertex"), (4, 1, 1, "instance")])
            used, unused = self.variable_at(4, 0), self.variable_at(4, 1)
            self.assertCountEqual(
                [name for name in self.interface() if name != unused],
                [*before, used] if version == "spirv1.4" else set(before) - {"%place", "%choice"})
            text = self.text()
            self.assertRegex(text, r"%place = OpVariable \S+ Private")
            self.assertRegex(text, fr"{used} = OpVariable \S+ "
                             + ("Uniform" if version == "spirv1.0" else "StorageBuffer"))
            self.assertNotIn("Location", text)

    def test_a_missing_index_built_in_is_added_and_listed(self):
        for version in VERSIONS:
            self.assemble(TWO_VERTEX_SHADERS, version)
            self.transform("--single-entry-point", "a", "--vertex-pulling", "a",
                           "--vertex-buffer", "16:instance,0=float32x4@0")
            [index] = re.findall(r"OpDecorate (\S+) BuiltIn (?:Instance|Vertex)Index", self.text())
            self.assertIn(index, self.interface("a"))

    def test_errors(self):
        self.compile("vert", VERTEX, "spirv1.4")
        for layout, cause in [
            ("18:vertex,0=float32x3@0,1=uint32x2@12", "stride"),
            ("20:vertex,0=float32x3@0,1=sint32x2@12", "sint32x2"),
            ("20:vertex,0=uint8x4@0,1=uint32x2@12", "uint8x4"),
            ("20:vertex,0=float32x3@0", "location 1"),
            ("20:vertex,0=float32x3@0,1=uint32x2@12,0=float32@4", "location 0"),
        ]:
            with self.subTest(layout):
                self.refuses(["--vertex-pulling", "main", "--vertex-buffer", layout], cause)
        self.refuses(["--vertex-pulling", "other", *VERTEX_BUFFER], "t.spv", "other")
        self.refuses(["--vertex-pulling", "main", *VERTEX_BUFFER, "--pulling-set", 0], "0:0")
        self.refuses(["--vertex-pulling", "main", *VERTEX_BUFFER,
                      "--vertex-buffer", "4:instance,1=uint32@0"], "location 1")
        one = ["--vertex-buffer", "16:vertex,0=float32x4@0"]
        self.compile("comp", COMPUTE)
        self.refuses(["--vertex-pulling", "main", *one], "vertex", "main")
        self.compile("vert", "layout(location = 0) in double wide;\n"
                             "void main() { gl_Position = vec4(wide); }")
        self.refuses(["--vertex-pulling", "main", *one], "32")
        self.assemble(TWO_VERTEX_SHADERS)
        self.refuses(["--vertex-pulling", "a", *one], "entry point")
