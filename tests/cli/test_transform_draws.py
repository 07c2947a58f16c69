"""`spvmorph transform`, judged by what vertex shaders read in real draws. tests/draw.c draws."""

import json
import random
import re
import shutil
import struct
import subprocess
import unittest
from collections import namedtuple
from pathlib import Path

from support import LAVAPIPE, SPVMORPH, CommandTest

DRAW = Path(SPVMORPH).parent / "tests" / "draw"
LAYERS = Path("/usr/share/vulkan/explicit_layer.d")
VALIDATE = ["--validate"] if any(LAYERS.glob("*khronos_validation.json")) else []
VERSIONS = {"1.0": "vulkan1.0", "1.5": "vulkan1.2"}
INT_MIN, INT_MAX = -2**31, 2**31 - 1

# `code` is the struct module's for one component, and `scale` is 0 unless it is normalised.
Format = namedtuple("Format", "code count scalar scale vk_format")
FORMATS = {
    f"{family}x{count}".removesuffix("x1"): Format(code, count, scalar, scale, vk_format)
    for family, code, scalar, scale, vk_formats in [
        ("uint8", "B", "uint", 0, {2: 20, 4: 41}),
        ("sint8", "b", "int", 0, {2: 21, 4: 42}),
        ("unorm8", "B", "float", 255, {2: 16, 4: 37}),
        ("snorm8", "b", "float", 127, {2: 17, 4: 38}),
        ("uint16", "H", "uint", 0, {2: 81, 4: 95}),
        ("sint16", "h", "int", 0, {2: 82, 4: 96}),
        ("unorm16", "H", "float", 65535, {2: 77, 4: 91}),
        ("snorm16", "h", "float", 32767, {2: 78, 4: 92}),
        ("float16", "e", "float", 0, {2: 83, 4: 97}),
        ("float32", "f", "float", 0, {1: 100, 2: 103, 3: 106, 4: 109}),
        ("uint32", "I", "uint", 0, {1: 98, 2: 101, 3: 104, 4: 107}),
        ("sint32", "i", "int", 0, {1: 99, 2: 102, 3: 105, 4: 108}),
    ]
    for count, vk_format in vk_formats.items()
}
SCALAR_CODES = {"float": "f", "int": "i", "uint": "I"}
VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}
# A thirtieth of the step of unorm16, so that a wrong divisor shows.
TOLERANCE = 5e-7

ELEMENTS = 12  # in each vertex buffer
PLAIN = {"vertices": ELEMENTS, "instances": 1}
LATE = {"vertices": 4, "instances": 3, "first_vertex": 5, "first_instance": 2}
INDEXED = {"indices": [6, 0, 3, 3, 8], "instances": 2, "first_vertex": 3, "first_instance": 7}
FROM_ZERO = {"first_vertex": 0, "first_instance": 0}
BUILT_INS = ("gl_VertexIndex", "gl_InstanceIndex")

Attribute = namedtuple("Attribute", "location format offset")
Input = namedtuple("Input", "location type component length", defaults=(0, 0))
# One scalar that a shader reports. A built-in has no location.
Column = namedtuple("Column", "expression scalar location lane", defaults=(None, None))


def to_words(data):
    padded = bytes(data) + bytes(-len(data) % 4)
    return list(struct.unpack(f"<{len(padded) // 4}I", padded))


def layout_of(name):
    return struct.Struct(f"<{FORMATS[name].count}{FORMATS[name].code}")


def type_for(name, width):
    scalar = FORMATS[name].scalar
    return scalar if width == 1 else f"{VECTORS[scalar]}{width}"


def draw_component(generator, code):
    """Often an extreme. Floats are normal, since a device may flush the others."""
    if code in "ef":
        least, most = (-14, 14) if code == "e" else (-126, 126)
        exponent = generator.choice([least, most, generator.randint(least, most)])
        return generator.choice([-1, 1]) * generator.uniform(1, 2) * 2.0**exponent
    span = 256**struct.calcsize(code)
    least = -span // 2 if code.islower() else 0
    if generator.random() < 0.3:
        return generator.choice([least, least + 1, 0, least + span - 1])
    return least + generator.randrange(span)


class VertexBuffer:
    """Seeded values with noise between them. It ends where its last attribute does."""

    def __init__(self, stride, step, *attributes):
        self.stride, self.step = stride, step
        self.attributes = [Attribute(*attribute) for attribute in attributes]
        generator = random.Random(repr((stride, step, attributes)))
        end = max((a.offset + layout_of(a.format).size for a in self.attributes), default=4)
        self.data = bytearray(generator.randbytes(stride * (ELEMENTS - 1) + end))
        for index in range(ELEMENTS):
            for _, name, offset in self.attributes:
                code, count = FORMATS[name][:2]
                values = [draw_component(generator, code) for _ in range(count)]
                layout_of(name).pack_into(self.data, index * stride + offset, *values)

    def option(self):
        attributes = "".join(f",{a.location}={a.format}@{a.offset}" for a in self.attributes)
        return ["--vertex-buffer", f"{self.stride}:{self.step}{attributes}"]

    def words(self, advanced_by=FROM_ZERO):
        return to_words(self.data[self.stride * advanced_by[f"first_{self.step}"]:])

    def fixed_function(self):
        attributes = [{"location": location, "vk_format": FORMATS[name].vk_format, "offset": offset}
                      for location, name, offset in self.attributes]
        return {"stride": self.stride, "step": self.step, "attributes": attributes,
                "words": self.words()}

    def decode(self, vertex, instance):
        """The four lanes of each location."""
        start = self.stride * (vertex if self.step == "vertex" else instance)
        for location, name, offset in self.attributes:
            values = layout_of(name).unpack_from(self.data, start + offset)
            if scale := FORMATS[name].scale:
                values = [max(value / scale, -1) for value in values]
            yield location, [*values, *(0, 0, 0, 1)[len(values):]]


def packed(names, step, remainder=None):
    """A buffer with the formats at locations 0, 1... Offsets are aligned to components, or else
    leave `remainder` when divided by 4."""
    attributes, end = [], 0
    for location, name in enumerate(names):
        if remainder is None:
            offset = end + -end % struct.calcsize(FORMATS[name].code)
        else:
            offset = end + (remainder - end) % 4
        attributes.append((location, name, offset))
        end = offset + layout_of(name).size
    return VertexBuffer(end + -end % 4, step, *attributes)


def columns_of(name, declared, index_suffix):
    """An input takes one location for each of its elements and matrix columns."""
    location, type_name, component, length = declared
    vectors = [f"{name}[{i}{index_suffix}]" for i in range(length)] or [name]
    if matrix := re.fullmatch(r"mat(\d)x(\d)", type_name):
        vectors = [f"{v}[{i}{index_suffix}]" for v in vectors for i in range(int(matrix[1]))]
        type_name = f"vec{matrix[2]}"
    scalar = {"i": "int", "u": "uint"}.get(type_name[0], "float")
    lanes = [""]
    if type_name != scalar:
        lanes = [f"[{i}{index_suffix}]" for i in range(int(type_name[-1]))]
    return [Column(vector + lane, scalar, location + i, component + j)
            for i, vector in enumerate(vectors) for j, lane in enumerate(lanes)]


def invocations(draw):
    indices = draw.get("indices") or range(draw["vertices"])
    return [(draw.get("first_vertex", 0) + index, draw.get("first_instance", 0) + instance)
            for index in indices for instance in range(draw["instances"])]


def storage(words, binding, descriptor_set=0, **more):
    return {"set": descriptor_set, "binding": binding, "words": words, **more}


def pulled(buffers, descriptor_set=4, advanced_by=FROM_ZERO):
    return [storage(b.words(advanced_by), i, descriptor_set) for i, b in enumerate(buffers)]


def pulling(buffers):
    return ["--vertex-pulling", "main", *(part for buffer in buffers for part in buffer.option())]


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
@unittest.skipUnless(shutil.which("glslangValidator"), "needs glslangValidator")
class DrawTest(CommandTest):
    """The original is a.spv. Each invocation appends a row of `columns` to the buffer at 0:0."""

    def setUp(self):
        super().setUp()
        self.columns = []

    def run_tool(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def compile(self, source, version):
        self.write("a.vert", "#version 460\n" + source)
        target = VERSIONS[version]
        self.run_tool("glslangValidator", "--target-env", target, "a.vert", "-o", "a.spv")

    def compile_reporter(self, declarations, columns, version, statements=""):
        self.columns = columns
        stores = "".join(
            f"rows[at + {i}] = {'floatBitsToUint' if scalar == 'float' else 'uint'}({expression});"
            for i, (expression, scalar, _, _) in enumerate(columns))
        self.compile(f"""{declarations}
            layout(binding = 0) buffer Report {{ uint row_count; int zero; uint rows[]; }};
            void report(uint at) {{ {statements} {stores} }}
            void main() {{ report(atomicAdd(row_count, 1) * {len(columns)}); gl_PointSize = 1; }}
            """, version)

    def compile_inputs(self, inputs, version, built_ins=BUILT_INS, dynamic=False):
        declarations, columns = "", [Column(name, "int") for name in built_ins]
        for i, declared in enumerate(inputs):
            component = f", component = {declared.component}" if declared.component else ""
            length = f"[{declared.length}]" if declared.length else ""
            declarations += (f"layout(location = {declared.location}{component}) "
                             f"in {declared.type} in{i}{length};\n")
            columns += columns_of(f"in{i}", declared, " + zero" if dynamic else "")
        self.compile_reporter(declarations, columns, version)

    def transform(self, *options, output="b.spv"):
        outputs = json.loads(self.run_command("transform", "a.spv", "-o", output, *options).stdout)
        self.assert_valid(output)
        return outputs

    def draw(self, *jobs):
        """For each job, the words of its buffers afterwards."""
        self.write("jobs.json", json.dumps([{"entry_point": "main", **job} for job in jobs]))
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # drivers leak
        done = self.run_command(LAVAPIPE, "jobs.json", *VALIDATE, program=DRAW)
        del self.environment["ASAN_OPTIONS"]
        return json.loads(done.stdout)

    def job(self, shader, draw, buffers=(), fetched=()):
        # A device may run a vertex more than once.
        report = storage([0] * (2 + 2 * len(invocations(draw)) * len(self.columns)), 0)
        return {"shader": shader, **draw, "buffers": [report, *buffers],
                "vertex_buffers": [buffer.fixed_function() for buffer in fetched]}

    def reports(self, *jobs):
        """For each job, its distinct rows in order."""
        row = struct.Struct("<" + "".join(SCALAR_CODES[column.scalar] for column in self.columns))
        for (count, _, *words), *_ in self.draw(*jobs):
            data = struct.pack(f"<{len(words)}I", *words)
            yield sorted({row.unpack_from(data, i * row.size) for i in range(count)})

    def decoded(self, buffers, draw):
        rows = set()
        for indices in invocations(draw):
            lanes = dict(pair for buffer in buffers for pair in buffer.decode(*indices))
            rows.add(tuple(
                indices[BUILT_INS.index(c.expression)] if c.location is None
                else lanes[c.location][c.lane] for c in self.columns))
        return sorted(rows)

    def assert_rows(self, actual, expected, buffers=(), what="", fetched=False):
        formats = {a.location: a.format for buffer in buffers for a in buffer.attributes}
        self.assertEqual(len(actual), len(expected), what)
        wrong = []
        for row, expected_row in zip(actual, expected):
            for column, value, wanted in zip(self.columns, row, expected_row):
                name = formats.get(column.location)
                is_normalised = name and FORMATS[name].scale
                if is_normalised and fetched:
                    wanted = max(wanted, -1)  # lavapipe 22 fetches the least snorm as less than -1
                if not abs(value - wanted) <= (TOLERANCE if is_normalised else 0):
                    wrong.append(f"{row[:2]} {column.expression} {name}: {value}, not {wanted}")
        self.assertFalse(wrong[:8], what)


class VertexPulling(DrawTest):
    def assert_pulls(self, buffers, draws, *options, descriptor_set=4, aligned=True):
        """Pulling agrees with the decoder and, where that is allowed, with fixed-function fetch."""
        self.transform(*pulling(buffers), *options)
        jobs = [self.job("b.spv", draw, pulled(buffers, descriptor_set)) for draw in draws]
        jobs += [self.job("a.spv", draw, fetched=buffers) for draw in draws if aligned]
        reports = list(self.reports(*jobs))
        for draw, rows in zip(draws, reports):
            self.assert_rows(rows, self.decoded(buffers, draw), buffers, f"decoded, {draw}")
        for draw, rows, fetched in zip(draws, reports, reports[len(draws):]):
            self.assert_rows(rows, fetched, buffers, f"fetched, {draw}", fetched=True)

    def test_every_format_into_every_width(self):
        self.assertEqual(len(FORMATS), 30)
        by_instance = {"vertices": 1, "instances": ELEMENTS}
        for width, version, step, draw in [(1, "1.0", "vertex", PLAIN),
                                           (2, "1.5", "instance", by_instance),
                                           (3, "1.0", "instance", by_instance),
                                           (4, "1.5", "vertex", PLAIN)]:
            with self.subTest(width=width):
                inputs = [Input(i, type_for(name, width)) for i, name in enumerate(FORMATS)]
                self.compile_inputs(inputs, version)
                self.assert_pulls([packed(FORMATS, step)], [draw])

    def test_every_format_at_every_unaligned_offset(self):
        inputs = [Input(i, type_for(name, f.count)) for i, (name, f) in enumerate(FORMATS.items())]
        for remainder, version in [(1, "1.0"), (2, "1.5"), (3, "1.0")]:
            with self.subTest(remainder=remainder):
                self.compile_inputs(inputs, version)
                self.assert_pulls([packed(FORMATS, "vertex", remainder)], [PLAIN], aligned=False)

    def test_steps_strides_and_first_indices(self):
        buffers = [
            VertexBuffer(28, "vertex", (3, "float32x3", 12), (0, "snorm8x2", 2), (9, "uint32", 4)),
            VertexBuffer(8, "vertex"),
            VertexBuffer(12, "instance", (1, "sint16x2", 6)),
            VertexBuffer(0, "vertex", (2, "float16x2", 8)),
            VertexBuffer(0, "instance", (4, "uint8x4", 0)),
            # Its elements overlap, and so do its attributes.
            VertexBuffer(4, "vertex", (5, "uint32x2", 16), (6, "sint8x2", 19)),
        ]
        types = ["vec2", "ivec3", "vec4", "vec3", "uvec2", "uvec2", "ivec2"]
        for version in VERSIONS:
            with self.subTest(version=version):
                self.compile_inputs([Input(*pair) for pair in enumerate(types)], version)
                self.assert_pulls(buffers, [LATE, INDEXED])

    def test_missing_built_ins_are_added(self):
        buffers = [VertexBuffer(4, "instance", (1, "sint32", 0)),
                   VertexBuffer(8, "vertex", (0, "uint16x2", 2))]
        for version in VERSIONS:
            for built_ins in [(), BUILT_INS[:1], BUILT_INS[1:]]:
                with self.subTest(version=version, built_ins=built_ins):
                    self.compile_inputs([Input(0, "uvec2"), Input(1, "int")], version, built_ins)
                    self.assert_pulls(buffers, [INDEXED], "--pulling-set", 1, descriptor_set=1)

    def test_matrices_and_arrays(self):
        inputs = [Input(1, "mat3x2"), Input(4, "ivec2", length=2), Input(6, "mat2x3", length=2),
                  Input(10, "uint", length=2)]
        buffers = [
            VertexBuffer(40, "vertex", (1, "float32x2", 0), (3, "unorm8x4", 8), (4, "sint8x2", 14),
                         (6, "float32x4", 16), (9, "float32", 32), (11, "uint16x2", 36)),
            VertexBuffer(32, "instance", (2, "float16x2", 0), (5, "sint32", 4), (10, "uint32", 8),
                         (7, "snorm16x4", 12), (8, "float32x3", 20)),
        ]
        for version, dynamic in [("1.0", True), ("1.5", False)]:
            with self.subTest(version=version):
                self.compile_inputs(inputs, version, dynamic=dynamic)
                self.assert_pulls(buffers, [LATE])

    def test_component_selects_the_first_lane(self):
        inputs = [Input(0, "float"), Input(0, "vec2", 1), Input(0, "float", 3),
                  Input(1, "ivec3", 1), Input(2, "uvec2", 2, length=2), Input(2, "uint", 1),
                  Input(4, "vec2", 2)]
        buffers = [VertexBuffer(44, "vertex", (0, "float32x4", 0), (1, "sint16x2", 16),
                                (2, "uint8x4", 20), (3, "uint32x3", 24), (4, "unorm16x4", 36))]
        for version in VERSIONS:
            with self.subTest(version=version):
                self.compile_inputs(inputs, version)
                self.assert_pulls(buffers, [LATE])

    def test_robustness_afterwards_holds_fetches_to_the_last_word(self):
        buffers = [VertexBuffer(4, "vertex", (0, "uint32", 0))]
        words = buffers[0].words()
        draw = {"vertices": ELEMENTS + 3, "instances": 1}
        expected = [(v, 0, words[min(v, ELEMENTS - 1)]) for v, _ in invocations(draw)]
        for version in VERSIONS:
            with self.subTest(version=version):
                self.compile_inputs([Input(0, "uint")], version)
                self.transform(*pulling(buffers), "--robustness")
                self.assert_rows(*self.reports(self.job("b.spv", draw, pulled(buffers))), expected)


# Reads that glslang never writes: unsigned, by OpCopyMemory, and through derived pointers.
INDIRECT_READS = """
OpCapability Shader
OpExtension "SPV_KHR_storage_buffer_storage_class"
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %vertex %instance %size {listed}
OpDecorate %vertex BuiltIn VertexIndex
OpDecorate %instance BuiltIn InstanceIndex
OpDecorate %size BuiltIn PointSize
OpDecorate %Row ArrayStride 4
OpDecorate %Rows ArrayStride 16
OpDecorate %Report Block
OpMemberDecorate %Report 0 Offset 0
OpMemberDecorate %Report 1 Offset 8
OpDecorate %report DescriptorSet 0
OpDecorate %report Binding 0
%void = OpTypeVoid
%Main = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%u4 = OpConstant %uint 4
%f1 = OpConstant %float 1
%Row = OpTypeArray %uint %u4
%Rows = OpTypeRuntimeArray %Row
%Report = OpTypeStruct %uint %Rows
%ReportPointer = OpTypePointer StorageBuffer %Report
%Stored = OpTypePointer StorageBuffer %uint
%Input = OpTypePointer Input %uint
%Output = OpTypePointer Output %float
%report = OpVariable %ReportPointer StorageBuffer
%vertex = OpVariable %Input Input
%instance = OpVariable %Input Input
%size = OpVariable %Output Output
%main = OpFunction %void None %Main
%entry = OpLabel
%count = OpAccessChain %Stored %report %u0
%row = OpAtomicIAdd %uint %count %u1 %u0 %u1
%first = OpAccessChain %Stored %report %u1 %row %u0
%second = OpAccessChain %Stored %report %u1 %row %u1
%third = OpAccessChain %Stored %report %u1 %row %u2
%fourth = OpAccessChain %Stored %report %u1 %row %u3
%copy = OpCopyObject %Input %vertex
%chain = OpAccessChain %Input %instance
%both = OpCopyObject %Input %chain
OpCopyMemory %first %vertex
OpCopyMemory %second %chain
%v = OpLoad %uint %copy
%i = OpLoad %uint %both
OpStore %third %v
OpStore %fourth %i
OpStore %size %f1
OpReturn
OpFunctionEnd
"""


class FirstIndexOffset(DrawTest):
    OPTION = ["--first-index-offset", "2:3"]
    INPUTS = [Input(0, "uvec2"), Input(1, "int")]
    BUFFERS = [VertexBuffer(8, "vertex", (0, "uint16x2", 2)),
               VertexBuffer(12, "instance", (1, "sint32", 4))]

    def block(self, outputs, draw):
        """Filled as the outputs say, with noise in what they do not name."""
        [binding] = [b for b in outputs["bindings"] if b["content"] == "first-indices"]
        words = [1000] * 4
        for key in FROM_ZERO:
            if f"{key}_offset" in binding:
                words[binding[f"{key}_offset"] // 4] = draw[key]
        return storage(words, binding["binding"], binding["set"], uniform=True)

    def assert_like_original(self, draw, buffers, *jobs):
        original, *reports = self.reports(self.job("a.spv", draw, fetched=buffers), *jobs)
        self.assert_rows(original, self.decoded(buffers, draw), what="the original")
        for i, rows in enumerate(reports):
            self.assert_rows(rows, original, what=f"job {i}")

    def assert_offsets(self, draw, buffers=()):
        """With the first indices in the block, and then in the draw with the block zeroed."""
        outputs = self.transform(*self.OPTION)
        moved = self.job("b.spv", {**draw, **FROM_ZERO}, [self.block(outputs, draw)], buffers)
        for described, buffer in zip(moved["vertex_buffers"], buffers):
            described["words"] = buffer.words(advanced_by=draw)
        zeroed = self.job("b.spv", draw, [self.block(outputs, FROM_ZERO)], buffers)
        self.assert_like_original(draw, buffers, moved, zeroed)

    def test_the_block_stands_for_the_first_indices(self):
        for version, draws in [("1.0", [LATE, INDEXED, LATE]), ("1.5", [INDEXED, LATE, INDEXED])]:
            for built_ins, draw in zip([BUILT_INS, BUILT_INS[:1], BUILT_INS[1:]], draws):
                with self.subTest(version=version, built_ins=built_ins):
                    self.compile_inputs(self.INPUTS, version, built_ins)
                    self.assert_offsets(draw, self.BUFFERS)

    @unittest.skipUnless(shutil.which("spirv-as"), "needs spirv-as")
    def test_indirect_reads(self):
        self.columns = [Column(name, "uint") for name in BUILT_INS * 2]
        for version, listed in [("spv1.0", ""), ("spv1.5", "%report")]:
            with self.subTest(version=version):
                self.write("a.spvasm", INDIRECT_READS.format(listed=listed))
                self.run_tool("spirv-as", "--target-env", version, "a.spvasm", "-o", "a.spv")
                self.assert_offsets(LATE)

    def test_with_pulling(self):
        """Later pulling ignores the block, so buffers are advanced. Earlier pulling follows it."""
        for version, draw in [("1.0", INDEXED), ("1.5", LATE)]:
            with self.subTest(version=version):
                self.compile_inputs(self.INPUTS, version)
                later = self.transform(*self.OPTION, *pulling(self.BUFFERS))
                earlier = self.transform(*pulling(self.BUFFERS), *self.OPTION, output="c.spv")
                advanced = pulled(self.BUFFERS, advanced_by=draw)
                self.assert_like_original(
                    draw, self.BUFFERS,
                    self.job("b.spv", {**draw, **FROM_ZERO}, [self.block(later, draw), *advanced]),
                    self.job("c.spv", {**draw, **FROM_ZERO},
                             [self.block(earlier, draw), *pulled(self.BUFFERS)]))


def clamp(index, length):
    return max(0, min(index, length - 1))


GUARD = [0xA5A5A5A5] * 64


def guarded(words, binding, **more):
    """Only `words` are in the bound range."""
    return storage(GUARD + words + GUARD, binding, offset=4 * len(GUARD), range=4 * len(words),
                   **more)


class Robustness(DrawTest):
    """Lavapipe drops accesses past a bound range by itself, so only values can show a clamp."""

    def test_reads_match_a_clamp_on_the_host(self):
        declarations = """
            layout(location = 0) in int i;
            layout(constant_id = 0) const int LENGTH = 2;
            layout(constant_id = 1) const int FAR = 0;
            struct Item { uint head; uint pair[2]; };
            layout(binding = 1) buffer Data { uint sized[5]; uint grid[2][3]; Item items[]; };
            layout(binding = 2) uniform Table { uvec4 table[3]; mat2x4 matrix; };
            uint global[LENGTH + 1];"""
        statements = """
            uint local[7] = {10, 11, 12, 13, 14, 15, 16};
            for (int k = 0; k <= LENGTH; k++) global[k] = 20 + k;"""
        reads = {
            "sized[i]": lambda i: 100 + clamp(i, 5),
            "sized[uint(i)]": lambda i: 100 + clamp(i, 5),
            "grid[i][i]": lambda i: 105 + 3 * clamp(i, 2) + clamp(i, 3),
            "items[i].head": lambda i: 111 + 3 * clamp(i, 6),
            "items[uint(i)].pair[i]": lambda i: 112 + 3 * clamp(i, 6) + clamp(i, 2),
            "items[6].head": lambda i: 111 + 3 * 5,
            "items[FAR].head": lambda i: 111 + 3 * 5,
            "table[i][i]": lambda i: 200 + 4 * clamp(i, 3) + clamp(i, 4),
            "matrix[i][i]": lambda i: 300 + 4 * clamp(i, 2) + clamp(i, 4),
            "(table[1].xyz + 1)[i]": lambda i: 205 + clamp(i, 3),
            "local[i]": lambda i: 10 + clamp(i, 7),
            "global[i]": lambda i: 20 + clamp(i, 4),
            "sized[local[i] - 12]": lambda i: 100 + clamp(clamp(i, 7) - 2, 5),
        }
        indices = [INT_MIN, *range(-2, 9), INT_MAX]
        attribute = VertexBuffer(4, "vertex", (0, "sint32", 0))
        attribute.data = struct.pack(f"<{len(indices)}i", *indices)
        # Two words of a seventh item are in range, which does not make it an element.
        data = guarded(list(range(100, 111 + 3 * 6 + 2)), 1)
        matrix = to_words(struct.pack("<8f", *range(300, 308)))
        table = guarded([*range(200, 212), *matrix], 2, uniform=True)
        columns = [Column("i", "int"), *(Column(read, "uint") for read in reads)]
        expected = [(i, *(value(i) for value in reads.values())) for i in indices]
        for version in VERSIONS:
            with self.subTest(version=version):
                self.compile_reporter(declarations, columns, version, statements)
                self.transform("--robustness")
                draw = {"vertices": len(indices), "instances": 1, "constants": [3, INT_MAX]}
                job = self.job("b.spv", draw, [data, table], [attribute])
                self.assert_rows(*self.reports(job), expected)

    def test_writes_match_a_clamp_on_the_host_and_spare_the_guards(self):
        source = """
            layout(binding = 0) uniform Index { int i; };
            layout(binding = 1) buffer Data { uvec4 lanes; uint sized[4], marks[4], tail[]; };
            void main() {
                lanes[i] = 1;
                sized[i] = 2;
                atomicOr(marks[i], 3);
                tail[i] = 4;
                gl_PointSize = 1;
            }"""
        cases = [(i, 4) for i in (INT_MIN, -1, 2, 4, INT_MAX)] + [(1, 1)]
        jobs, expected = [], []
        for i, tail in cases:
            words = [0] * (12 + tail)
            buffers = [storage([i, 0, 0, 0], 0, uniform=True), guarded(words, 1)]
            jobs.append({"shader": "b.spv", "vertices": 1, "instances": 1, "buffers": buffers})
            for member, length in enumerate([4, 4, 4, tail]):
                words[4 * member + clamp(i, length)] = member + 1
            expected.append(GUARD + words + GUARD)
        for version in VERSIONS:
            self.compile(source, version)
            self.transform("--robustness")
            for case, (_, words), wanted in zip(cases, self.draw(*jobs), expected):
                with self.subTest(version=version, case=case):
                    self.assertEqual(words, wanted)
