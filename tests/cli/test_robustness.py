"""`transform --robustness`. In most shaders an invocation takes its index from INDICES and writes a
row of results, which must be those of a clamp on the host."""

import re

from support import SHADERS, reference_binds
from test_transform import VERSIONS, TransformTest, buffer

INT_MIN, INT_MAX = -2**31, 2**31 - 1
INDICES = [-1, 0, 1, 2, 3, 4, 5, 6, 12, 256, 65536, INT_MIN, INT_MAX]

HEAD = """
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_nonuniform_qualifier : enable
layout(binding = 0) readonly buffer Indices { int indices[]; };
layout(binding = 1) buffer Rows { int rows[]; };
"""

ASSEMBLY = """
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {data} {rows}
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpMemberDecorate %Data 1 Offset 1200
OpDecorate %Rows Block
OpMemberDecorate %Rows 0 Offset 0
OpDecorate %Fixed ArrayStride 4
OpDecorate %Pair ArrayStride 4
OpDecorate %Pairs ArrayStride 8
OpDecorate %Words ArrayStride 4
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %data NonWritable
OpDecorate %rows DescriptorSet 0
OpDecorate %rows Binding 1
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%i8 = OpTypeInt 8 1
%u8 = OpTypeInt 8 0
%i16 = OpTypeInt 16 1
%u16 = OpTypeInt 16 0
%i32 = OpTypeInt 32 1
%u32 = OpTypeInt 32 0
%i64 = OpTypeInt 64 1
%u64 = OpTypeInt 64 0
%ivec3 = OpTypeVector %i32 3
%zero = OpConstant %i32 0
%one = OpConstant %i32 1
%two = OpConstant %i32 2
%length = OpConstant %i32 300
%vector = OpConstantComposite %ivec3 %zero %one %two
%Fixed = OpTypeArray %i32 %length
%Pair = OpTypeArray %i32 %two
%Pairs = OpTypeRuntimeArray %Pair
%Words = OpTypeRuntimeArray %i32
%Data = OpTypeStruct %Fixed %Pairs
%Rows = OpTypeStruct %Words
%to_data = OpTypePointer StorageBuffer %Data
%to_rows = OpTypePointer StorageBuffer %Rows
%to_pairs = OpTypePointer StorageBuffer %Pairs
%to_pair = OpTypePointer StorageBuffer %Pair
%to_int = OpTypePointer StorageBuffer %i32
%data = OpVariable %to_data StorageBuffer
%rows = OpVariable %to_rows StorageBuffer
DECLARATIONS
%main = OpFunction %void None %procedure
%entry = OpLabel
BODY
OpReturn
OpFunctionEnd
"""


def clamp(index, size):
    return max(0, min(index, size - 1))


def wrap(value, bits=32):
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def image(binding, size, **more):
    """Its texels count up."""
    data = [{"offset": 0, "i32": list(range(size[0] * size[1] * size[2]))}]
    return {"binding": binding, "format": "r32i", "size": size, "data": data, **more}


def texel(size, x, y=0, z=0):
    return (clamp(z, size[2]) * size[1] + clamp(y, size[1])) * size[0] + clamp(x, size[0])


class RobustnessTest(TransformTest):
    def assert_rows(self, declarations, cases, *, statements="", buffers=(), versions=VERSIONS,
                    **inputs):
        """`cases` maps an expression in i to a function that gives its value."""
        row = "".join(f"rows[gl_WorkGroupID.x * {len(cases)} + {column}] = int({expression});\n"
                      for column, expression in enumerate(cases))
        source = f"""{HEAD}{declarations}
            void main() {{ int i = indices[gl_WorkGroupID.x]; {statements} {row} }}"""
        expected = {(expression, i): value(i) for i in INDICES
                    for expression, value in cases.items()}
        inputs = {"groups": [len(INDICES), 1, 1], **inputs,
                  "buffers": [buffer(0, INDICES), buffer(1, [-7] * len(expected)), *buffers]}
        for version in versions:
            self.compile("comp", source, version)
            self.assertIn("out of bounds", self.result("t.spv", status=3, **inputs).lower())
            self.transform("--robustness")
            self.assertEqual(dict(zip(expected, self.result(**inputs))), expected)


class Chains(RobustnessTest):
    def test_arrays_vectors_and_matrices_in_each_storage_class(self):
        self.assert_rows("""
            struct Item { ivec3 lanes; int pair[2]; };
            layout(binding = 2) uniform Table { ivec4 table[3]; };
            layout(binding = 3) readonly buffer Store { int before; int five[5]; int after; };
            layout(push_constant) uniform Push { int pushed[3]; };
            shared int common_to_all[4];
            int single[1] = int[](9);
            Item items[2] = Item[](Item(ivec3(0, 1, 2), int[](3, 4)),
                                   Item(ivec3(5, 6, 7), int[](8, 9)));
            int pick(inout int from[4], int at) { return from[at]; }
            """, {
            "table[i][i]": lambda i: 4 * clamp(i, 3) + clamp(i, 4),
            "five[i]": lambda i: 1 + clamp(i, 5),
            "five[uint(i)]": lambda i: 1 + clamp(i, 5),
            "five[five[i] - 2]": lambda i: 1 + clamp(clamp(i, 5) - 1, 5),
            "pushed[i]": lambda i: clamp(i, 3),
            "common_to_all[i]": lambda i: clamp(i, 4),
            "single[i]": lambda i: 9,
            "items[i].lanes[i]": lambda i: 5 * clamp(i, 2) + clamp(i, 3),
            "items[1].pair[i]": lambda i: 8 + clamp(i, 2),
            "pick(local, i)": lambda i: clamp(i, 4),
            "matrix[i][i]": lambda i: 3 * clamp(i, 2) + clamp(i, 3),
            "(table[0] + 1)[i]": lambda i: 1 + clamp(i, 4),
        }, statements="""
            int local[4] = int[](0, 1, 2, 3);
            common_to_all = local;
            mat2x3 matrix = mat2x3(0, 1, 2, 3, 4, 5);
            """, buffers=[buffer(2, range(12)), buffer(3, range(7))],
            push_constants={"data": [{"offset": 0, "i32": [0, 1, 2]}]},
            versions=("spirv1.0", "spirv1.4"))

    def test_lengths_that_are_specialized(self):
        for length in 1, 3, 6:
            self.assert_rows("""
                layout(constant_id = 0) const int length = 3;
                int plain[length], derived[2 * length + 1];
                """, {
                "plain[i]": lambda i: clamp(i, length),
                "plain[2]": lambda i: clamp(2, length),
                "derived[i]": lambda i: clamp(i, 2 * length + 1),
            }, statements="""
                for (int k = 0; k < length; k++) plain[k] = k;
                for (int k = 0; k < 2 * length + 1; k++) derived[k] = k;
                """, specializations=[{"id": 0, "value": length}], versions=["spirv1.4"])

    def test_runtime_arrays_have_the_length_that_is_bound(self):
        for count, version in (1, "spirv1.0"), (5, "spirv1.0"), (5, "spirv1.4"):
            self.assert_rows("""
                layout(binding = 2) readonly buffer Store { int head[2]; ivec2 tail[]; };
                """, {
                "tail[i][i]": lambda i: 2 + 2 * clamp(i, count) + clamp(i, 2),
                "tail[3].x": lambda i: 2 + 2 * clamp(3, count),
                "tail[0].y": lambda i: 3,
            }, buffers=[buffer(2, range(2 + 2 * count))], versions=[version])

    def test_arrays_of_descriptors_each_with_its_own_length(self):
        lengths = [2, 6, 4]
        for index in -1, 1, 3, INT_MAX:
            self.compile("comp", HEAD + """
                layout(binding = 2) readonly buffer Store { int tail[]; } stores[3];
                layout(binding = 3) uniform Table { int value; } tables[3];
                layout(binding = 4) uniform isampler2D pictures[3];
                void main() {
                    int i = indices[0];
                    rows[0] = stores[i].tail[indices[1]];
                    rows[1] = stores[i].tail.length();
                    rows[2] = tables[i].value;
                    rows[3] = texelFetch(pictures[i], ivec2(indices[1]), 0).x;
                }""", "spirv1.4" if index > 1 else "spirv1.3")
            self.transform("--robustness")
            buffers, images = [buffer(0, [index, 100]), buffer(1, [0] * 4)], []
            for element, length in enumerate(lengths):
                buffers += [buffer(2, range(length), element=element),
                            buffer(3, [element], element=element)]
                images.append(image(4, [length, 1, 1], element=element))
            length = lengths[clamp(index, 3)]
            self.assertEqual(self.result(buffers=buffers, images=images),
                             [length - 1, length, clamp(index, 3), length - 1])

    def test_a_query_is_non_uniform_if_the_access_is(self):
        """Only the pointer that an instruction follows must be decorated."""
        self.assemble("""
            OpCapability Shader
            OpCapability ShaderNonUniform
            OpCapability StorageBufferArrayNonUniformIndexing
            OpCapability StorageImageArrayNonUniformIndexing
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %lane %stores %pictures
            OpExecutionMode %main LocalSize 2 1 1
            OpDecorate %lane BuiltIn LocalInvocationIndex
            OpDecorate %Words ArrayStride 4
            OpDecorate %Store Block
            OpMemberDecorate %Store 0 Offset 0
            OpDecorate %stores DescriptorSet 0
            OpDecorate %stores Binding 0
            OpDecorate %pictures DescriptorSet 0
            OpDecorate %pictures Binding 1
            OpDecorate %word NonUniform
            OpDecorate %texel NonUniform
            %void = OpTypeVoid
            %procedure = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %uvec2 = OpTypeVector %uint 2
            %zero = OpConstant %uint 0
            %one = OpConstant %uint 1
            %two = OpConstant %uint 2
            %far = OpConstantComposite %uvec2 %two %two
            %Words = OpTypeRuntimeArray %uint
            %Store = OpTypeStruct %Words
            %Stores = OpTypeArray %Store %two
            %Picture = OpTypeImage %uint 2D 0 0 0 2 R32ui
            %Pictures = OpTypeArray %Picture %two
            %input = OpTypePointer Input %uint
            %to_stores = OpTypePointer StorageBuffer %Stores
            %to_store = OpTypePointer StorageBuffer %Store
            %to_word = OpTypePointer StorageBuffer %uint
            %to_pictures = OpTypePointer UniformConstant %Pictures
            %to_picture = OpTypePointer UniformConstant %Picture
            %to_texel = OpTypePointer Image %uint
            %lane = OpVariable %input Input
            %stores = OpVariable %to_stores StorageBuffer
            %pictures = OpVariable %to_pictures UniformConstant
            %main = OpFunction %void None %procedure
            %entry = OpLabel
            %i = OpLoad %uint %lane
            %store = OpAccessChain %to_store %stores %i
            %word = OpAccessChain %to_word %store %zero %two
            OpStore %word %one
            %picture = OpAccessChain %to_picture %pictures %i
            %texel = OpImageTexelPointer %to_texel %picture %far %zero
            %old = OpAtomicIAdd %uint %texel %one %zero %one
            OpReturn
            OpFunctionEnd""", "spirv1.5")
        self.transform("--robustness")
        text = self.text()
        for query in "OpArrayLength", "OpImageQuerySize":
            with self.subTest(query):
                [resource] = re.findall(fr"{query} \S+ (\S+)", text)
                self.assertTrue(f"OpDecorate {resource} NonUniform" in text)

    def test_an_element_of_a_cooperative_matrix(self):
        self.compile("comp", """
            #extension GL_NV_cooperative_matrix : enable
            #extension GL_KHR_memory_scope_semantics : enable
            layout(binding = 0) buffer Data { int i; float value; };
            void main() {
                fcoopmatNV<32, gl_ScopeSubgroup, 16, 8> matrix;
                matrix[i] = value;
            }""")
        self.transform("--robustness")
        self.assertRegex(self.text(), r"(?s)OpCooperativeMatrixLengthNV.*(%\d+) = [^\n]* SClamp"
                                      r".*OpAccessChain \S+ %matrix \1\n")

    def test_writes_spare_the_guards(self):
        self.compile("comp", HEAD + """
            layout(binding = 2) buffer Store { int before; int three[3]; int after; int tail[]; };
            void main() {
                for (int k = 0; k < indices.length(); k++) {
                    three[indices[k]]++;
                    atomicAdd(tail[indices[k]], 1);
                }
                rows[0] = 1;
            }""")
        self.transform("--robustness")

        def hits(size):
            return [[clamp(i, size) for i in INDICES].count(at) for at in range(size)]

        buffers = [buffer(0, INDICES), buffer(1, [0]), buffer(2, [0] * 9)]
        self.assertEqual(self.result(buffers=buffers),
                         [1, 0, *hits(3), 0, *hits(4)])

    def test_exempt_classes_are_left_alone(self):
        source = """
            layout(binding = 0) uniform Table { ivec4 table[2]; int u, s, p; };
            layout(binding = 1) buffer Store { int two[2]; int sum; };
            int own[2] = int[](1, 2);
            void main() { sum = table[u].x + two[s] + own[p]; }"""
        for version in "spirv1.0", "spirv1.4":
            self.compile("comp", source, version)
            for exempt in ["uniform"], ["storage"], ["uniform", "storage"]:
                self.transform("--robustness", *(f"--exempt={name}" for name in exempt))
                for at, name in enumerate(["uniform", "storage", "private"]):
                    table = [0] * 8 + [2 * (at == other) for other in range(3)]
                    self.result(buffers=[buffer(0, table)], device=False,
                                status=3 if name in exempt else 0)

    def test_programs_that_are_in_range_keep_their_results(self):
        for line in (SHADERS / "expected.tsv").read_text().splitlines():
            name = line.split("\t")[0]
            if (SHADERS / f"{name}.comp").exists():
                self.transform("--robustness", source=SHADERS / f"{name}.ssa.spv")
                before, after = (self.run_command("run", module, *reference_binds(name)).stdout
                                 for module in (SHADERS / f"{name}.ssa.spv", "out.spv"))
                self.assertEqual(after, before)

    def test_what_cannot_be_bounded_is_refused(self):
        self.compile("comp", HEAD + """
            layout(binding = 2) buffer Store { int value; } stores[];
            void main() { rows[0] = stores[indices[0]].value; }""")
        self.refuses(["--robustness"], "t.spv", "descriptor")
        self.compile("comp", """
            #extension GL_EXT_buffer_reference : enable
            layout(buffer_reference) buffer Far { int values[]; };
            layout(binding = 0) buffer Root { Far far; int i; };
            void main() { i = far.values[i]; }""", "spirv1.5")
        self.refuses(["--robustness"], "t.spv", "hysical")
        for capability in "VariablePointers", "VariablePointersStorageBuffer":
            self.assemble(f"OpCapability {capability}" + ASSEMBLY.replace("DECLARATIONS", "")
                          .replace("BODY", ""))
            self.refuses(["--robustness"], "t.spv", "ariable")


class Widths(RobustnessTest):
    """Indices of each integer type, which count as signed: constant, specializable and computed."""

    def assert_clamped(self, access, value):
        """`access` makes %value from %index. Its ids, which start with _, are made unique."""
        declarations, body, expected = [], [], {}
        for bits in 8, 16, 32, 64:
            top = 2**(bits - 1)
            indices = {wrap(i, bits) for i in (-1, 0, 1, 2, 3, 200, 299, 300, 2**32, -top, top - 1)}
            for index in sorted(indices):
                for kind, literal in (f"i{bits}", index), (f"u{bits}", index % 2**bits):
                    for form in "OpConstant", "OpSpecConstant", "computed":
                        if literal < 0 and form == "OpConstant" and "Chain" in access:
                            continue  # The validator refuses it.
                        code = [f"%_literal = {form.replace('computed', 'OpConstant')} %{kind} "
                                f"{literal}\n%_row = OpConstant %i32 {len(expected)}",
                                access + "\n%_to = OpAccessChain %to_int %rows %zero %_row"
                                "\nOpStore %_to %_value"]
                        if form == "computed":
                            code[1] = f"%_index = OpBitwiseOr %{kind} %_literal %_literal" + code[1]
                        else:
                            code[1] = code[1].replace("%_index", "%_literal")
                        for part, text in zip((declarations, body), code):
                            part.append(text.replace("%_", f"%n{len(expected)}_"))
                        expected[kind, form, index] = value(index)
        text = ASSEMBLY.replace("DECLARATIONS", "\n".join(declarations))
        for version in VERSIONS:
            self.assemble(text.replace("BODY", "\n".join(body)), version)
            self.transform("--robustness")
            # So many pairs that their count does not fit the narrowest index.
            words = self.result(buffers=[buffer(0, range(300 + 2 * 260)),
                                         buffer(1, [-7] * len(expected))],
                                device=version == "spirv1.4")
            self.assertEqual(dict(zip(expected, words)), expected)

    def test_an_array_longer_than_the_narrowest_index_reaches(self):
        self.assert_clamped("""
            %_at = OpInBoundsAccessChain %to_int %data %zero %_index
            %_value = OpLoad %i32 %_at""", lambda i: clamp(i, 300))

    def test_a_runtime_array_through_chains_of_chains(self):
        self.assert_clamped("""
            %_block = OpAccessChain %to_data %data
            %_pairs = OpAccessChain %to_pairs %_block %one
            %_copy = OpCopyObject %to_pairs %_pairs
            %_same = OpAccessChain %to_pairs %_copy
            %_pair = OpAccessChain %to_pair %_same %_index
            %_at = OpAccessChain %to_int %_pair %_index
            %_value = OpLoad %i32 %_at""", lambda i: 300 + 2 * clamp(i, 260) + clamp(i, 2))

    def test_dynamic_extraction(self):
        self.assert_clamped("\n%_value = OpVectorExtractDynamic %i32 %vector %_index",
                            lambda i: clamp(i, 3))

    def test_dynamic_insertion(self):
        self.assert_clamped("""
            %_changed = OpVectorInsertDynamic %ivec3 %vector %length %_index
            %_first = OpCompositeExtract %i32 %_changed 0
            %_last = OpCompositeExtract %i32 %_changed 2
            %_value = OpISub %i32 %_last %_first""", lambda i: (-298, 2, 300)[clamp(i, 3)])


class Images(RobustnessTest):
    def test_fetches(self):
        line, plane, layers, volume = [5, 1, 1], [4, 3, 1], [2, 3, 4], [3, 2, 5]
        lines = [3, 1, 4]
        self.assert_rows("""
            layout(binding = 2) uniform isampler1D line;
            layout(binding = 3) uniform isampler2D plane;
            layout(binding = 4) uniform isampler2DArray layers;
            layout(binding = 5) uniform isampler3D volume;
            layout(binding = 6) uniform isamplerBuffer texels;
            layout(binding = 7) uniform isampler2DMSArray samples;
            layout(binding = 8) uniform isampler1DArray lines;
            """, {
            "texelFetch(line, i, 0).x": lambda i: texel(line, i),
            "texelFetch(plane, ivec2(i, 1), 0).x": lambda i: texel(plane, i, 1),
            "texelFetch(plane, ivec2(2, i), i).x": lambda i: texel(plane, 2, i),
            "texelFetch(plane, ivec2(-1, 3), 1).x": lambda i: texel(plane, 0, 2),
            "texelFetch(layers, ivec3(i), i).x": lambda i: texel(layers, i, i, i),
            "texelFetch(volume, ivec3(i), 0).x": lambda i: texel(volume, i, i, i),
            "texelFetch(texels, i).x": lambda i: texel(line, i),
            "texelFetch(samples, ivec3(i), i).x": lambda i: texel(layers, i, i, i),
            "texelFetch(lines, ivec2(i), 0).x": lambda i: texel(lines, i, 0, i),
            "texelFetchOffset(line, i, 0, -2).x": lambda i: texel(line, wrap(i - 2)),
            "texelFetchOffset(plane, ivec2(i), i, ivec2(1, -2)).x":
                lambda i: texel(plane, wrap(i + 1), wrap(i - 2)),
            "texelFetchOffset(layers, ivec3(i), 0, ivec2(-3, 1)).x":
                lambda i: texel(layers, wrap(i - 3), wrap(i + 1), i),
            "texelFetchOffset(lines, ivec2(i), 0, 1).x": lambda i: texel(lines, wrap(i + 1), 0, i),
        }, images=[image(binding, size) for binding, size in enumerate(
            [line, plane, layers, volume, line, layers, lines], 2)])
        # The images of a run have one level and like samples, so results cannot show these.
        self.assertIn("OpImageQueryLevels", self.text())
        self.assertIn("OpImageQuerySamples", self.text())

    SHAPES = [("iimage1D", "i", [5, 1, 1]), ("iimage2D", "ivec2(i)", [4, 3, 1]),
              ("iimage2DArray", "ivec3(i)", [2, 3, 4]), ("iimage3D", "ivec3(i)", [3, 2, 5]),
              ("iimageBuffer", "i", [6, 1, 1]), ("iimageCube", "ivec3(i)", [2, 2, 6]),
              ("iimageCubeArray", "ivec3(i)", [3, 3, 12])]
    STORAGE = "".join(f"layout(binding = {2 + n}, r32i) uniform {shape[0]} image{n};\n"
                      for n, shape in enumerate(SHAPES))
    IMAGES = [image(2 + n, shape[2]) for n, shape in enumerate(SHAPES)]

    def test_reads(self):
        self.assert_rows(self.STORAGE, {
            f"imageLoad(image{n}, {at}).x": lambda i, size=size: texel(size, i, i, i)
            for n, (_, at, size) in enumerate(self.SHAPES)}, images=self.IMAGES)

    def test_writes_and_texel_pointers(self):
        for version, call, update in [
            ("spirv1.3", "imageStore(image{}, {}, ivec4(100 + k));", lambda old, k: 100 + k),
            ("spirv1.4", "imageAtomicAdd(image{}, {}, 100);", lambda old, k: old + 100),
        ]:
            calls = "".join(call.format(n, shape[1]) for n, shape in enumerate(self.SHAPES))
            self.compile("comp", HEAD + self.STORAGE + f"""
                void main() {{
                    for (int k = 0; k < indices.length(); k++) {{ int i = indices[k]; {calls} }}
                    rows[0] = 1;
                }}""", version)
            self.transform("--robustness")
            expected = [1]
            for _, _, size in self.SHAPES:
                texels = list(range(size[0] * size[1] * size[2]))
                for k, i in enumerate(INDICES):
                    at = texel(size, i, i, i)
                    texels[at] = update(texels[at], k)
                expected += texels
            self.assertEqual(self.result(buffers=[buffer(0, INDICES), buffer(1, [0])],
                                         images=self.IMAGES), expected)

    def test_sampling_and_subpass_inputs_are_left_alone(self):
        self.compile("frag", """
            layout(binding = 0) uniform sampler2D picture;
            layout(input_attachment_index = 0, binding = 1) uniform subpassInput behind;
            layout(location = 0) in vec2 at;
            layout(location = 0) out vec4 colour;
            void main() { colour = textureOffset(picture, at, ivec2(1)) + subpassLoad(behind); }""")
        self.assertEqual(self.transform("--robustness")["transforms"][0]["changes"], 0)
        self.assertEqual(self.read("out.spv"), self.read("t.spv"))
