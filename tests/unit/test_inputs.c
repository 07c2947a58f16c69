/* Reflection, generated inputs, facts from inputs, and comparing results. */
#include "support.h"

#include <math.h>

#include "engine/fuzzer.h"
#include "run/explain.h"
#include "run/input_facts.h"
#include "run/layout.h"
#include "run/number.h"
#include "run/sources.h"
#include "sequence/facts_file.h"

static const char compute[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1\n"
    "%file = OpString \"sum.comp\" OpSource GLSL 450 %file \"two\nlines\"\n"
    "OpDecorate %n SpecId 3 OpDecorate %width SpecId 4 OpDecorate %flag SpecId 5\n"
    "OpDecorate %size BuiltIn WorkgroupSize\n"
    "OpDecorate %Params Block OpDecorate %floats ArrayStride 16\n"
    "OpMemberDecorate %Params 0 Offset 0 OpMemberDecorate %Params 0 RowMajor\n"
    "OpMemberDecorate %Params 0 MatrixStride 16 OpMemberDecorate %Params 1 Offset 32\n"
    "OpMemberDecorate %Params 2 Offset 256\n"
    "OpDecorate %Data BufferBlock OpMemberDecorate %Data 0 Offset 8 OpDecorate %rest ArrayStride "
    "4\n"
    "OpDecorate %Fixed BufferBlock OpMemberDecorate %Fixed 0 Offset 0\n"
    "OpMemberDecorate %Fixed 0 NonWritable\n"
    "OpDecorate %20 DescriptorSet 1 OpDecorate %20 Binding 0\n"
    "OpDecorate %21 DescriptorSet 0 OpDecorate %21 Binding 2\n"
    "OpDecorate %22 DescriptorSet 0 OpDecorate %22 Binding 1\n"
    "%void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool\n"
    "%uint = OpTypeInt 32 0 %float = OpTypeFloat 32 %vec2 = OpTypeVector %float 2\n"
    "%mat2 = OpTypeMatrix %vec2 2 %uvec3 = OpTypeVector %uint 3\n"
    "%zero = OpConstant %uint 0 %one = OpConstant %uint 1 %two = OpConstant %uint 2\n"
    "%31 = OpConstant %float 0.5 %flag = OpSpecConstantTrue %bool\n"
    "%n = OpSpecConstant %uint 2 %length = OpSpecConstantOp %uint IAdd %n %one\n"
    "%width = OpSpecConstant %uint 4 %size = OpSpecConstantComposite %uvec3 %width %two %one\n"
    "%floats = OpTypeArray %float %length %Params = OpTypeStruct %mat2 %floats %uint\n"
    "%rest = OpTypeRuntimeArray %float %Data = OpTypeStruct %rest\n"
    "%Fixed = OpTypeStruct %uint %pair = OpTypeArray %Fixed %two\n"
    "%to_params = OpTypePointer Uniform %Params %20 = OpVariable %to_params Uniform\n"
    "%to_data = OpTypePointer Uniform %Data %21 = OpVariable %to_data Uniform\n"
    "%to_pair = OpTypePointer Uniform %pair %22 = OpVariable %to_pair Uniform\n"
    "%to_float = OpTypePointer Uniform %float\n"
    "%main = OpFunction %void None %fn %entry = OpLabel\n"
    "%30 = OpAccessChain %to_float %21 %zero %zero OpLine %file 12 0 OpStore %30 %31\n"
    "OpReturn OpFunctionEnd";

static const char vertex[] =
    "OpCapability Shader OpCapability Float64 OpCapability ClipDistance\n"
    "OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\" %in %out %per_vertex\n"
    "OpDecorate %in Location 2 OpDecorate %Out Block\n"
    "OpMemberDecorate %Out 0 Location 1 OpMemberDecorate %Out 1 Location 5\n"
    "OpMemberDecorate %Out 1 Component 3 OpDecorate %PerVertex Block\n"
    "OpMemberDecorate %PerVertex 0 BuiltIn Position\n"
    "OpMemberDecorate %PerVertex 1 BuiltIn ClipDistance\n"
    "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0\n"
    "%float = OpTypeFloat 32 %double = OpTypeFloat 64 %two = OpConstant %uint 2\n"
    "%vec2 = OpTypeVector %float 2 %vec4 = OpTypeVector %float 4 %mat2 = OpTypeMatrix %vec2 2\n"
    "%dvec3 = OpTypeVector %double 3 %pair = OpTypeArray %float %two\n"
    "%Out = OpTypeStruct %dvec3 %pair %PerVertex = OpTypeStruct %vec4 %pair\n"
    "%to_in = OpTypePointer Input %mat2 %in = OpVariable %to_in Input\n"
    "%to_out = OpTypePointer Output %Out %out = OpVariable %to_out Output\n"
    "%to_per = OpTypePointer Output %PerVertex %per_vertex = OpVariable %to_per Output\n"
    "%main = OpFunction %void None %fn %entry = OpLabel OpReturn OpFunctionEnd";

/* The image's Depth is unstated, and only a callee compares. */
static const char fragment[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %main \"main\" %uv %colour %depth\n"
    "OpExecutionMode %main OriginUpperLeft OpExecutionMode %main DepthReplacing\n"
    "OpDecorate %uv Location 0 OpDecorate %colour Location 1 OpDecorate %depth BuiltIn FragDepth\n"
    "OpDecorate %shadow DescriptorSet 0 OpDecorate %shadow Binding 0\n"
    "OpDecorate %sky DescriptorSet 0 OpDecorate %sky Binding 1\n"
    "%void = OpTypeVoid %fn = OpTypeFunction %void %float = OpTypeFloat 32\n"
    "%vec2 = OpTypeVector %float 2 %half = OpConstant %float 0.5\n"
    "%flat = OpTypeImage %float 2D 2 0 0 1 Unknown %Flat = OpTypeSampledImage %flat\n"
    "%cube = OpTypeImage %float Cube 2 0 0 1 Unknown %Cube = OpTypeSampledImage %cube\n"
    "%to_flat = OpTypePointer UniformConstant %Flat %shadow = OpVariable %to_flat UniformConstant\n"
    "%to_cube = OpTypePointer UniformConstant %Cube %sky = OpVariable %to_cube UniformConstant\n"
    "%to_in = OpTypePointer Input %vec2 %uv = OpVariable %to_in Input\n"
    "%to_out = OpTypePointer Output %float %colour = OpVariable %to_out Output\n"
    "%depth = OpVariable %to_out Output %takes = OpTypeFunction %void %to_flat\n"
    "%main = OpFunction %void None %fn %entry = OpLabel\n"
    "%call = OpFunctionCall %void %callee %shadow OpReturn OpFunctionEnd\n"
    "%callee = OpFunction %void None %takes %p = OpFunctionParameter %to_flat %start = OpLabel\n"
    "%image = OpLoad %Flat %p %at = OpLoad %vec2 %uv\n"
    "%lit = OpImageSampleDrefImplicitLod %float %image %at %half OpReturn OpFunctionEnd";

typedef struct {
    sm_shader shader;
    sm_inputs inputs;
    sm_launch launch;
    sm_result expected, actual;
} fixture;

static void prepare(fixture *f, const char *assembly)
{
    sm_error error;
    f->shader = shader_from_text(assembly);
    require(sm_prepare_launch(&f->launch, &f->shader.state.module, NULL, &f->inputs, &error),
            &error);
    sm_start_result(&f->expected, &f->launch);
    sm_start_result(&f->actual, &f->launch);
}

static void release(fixture *f)
{
    sm_result_free(&f->expected);
    sm_result_free(&f->actual);
    sm_interface_free(&f->launch.interface);
    sm_inputs_free(&f->inputs);
    sm_shader_free(&f->shader);
}

TEST(reflects_buffers_and_specialized_sizes)
{
    fixture f = {0};
    sm_vector_push(&f.inputs.specializations, (sm_specialization){3, 1});
    sm_vector_push(&f.inputs.specializations, (sm_specialization){4, 600});
    prepare(&f, compute);
    assert_memory_equal(f.launch.interface.local_size, ((uint32_t[]){600, 2, 1}), 12);
    assert_int_equal(f.launch.interface.resources.count, 3);
    const sm_resource *r = f.launch.interface.resources.items;
    assert_true(r[0].kind == SM_STORAGE_BUFFER && r[0].count == 2 && !r[0].writable && !r[0].used);
    assert_true(r[1].kind == SM_STORAGE_BUFFER && r[1].binding == 2 && r[1].writable && r[1].used);
    assert_true(r[2].kind == SM_UNIFORM_BUFFER && r[2].set == 1);
    assert_int_equal(f.expected.count, 1);
    assert_int_equal(f.expected.items[0].bytes.count, 8 + 4 * 2400);

    sm_layout layout = {0};
    sm_error error;
    const uint32_t offsets[] = {0, 16, 4, 20, 32, 48, 256};
    require(sm_lay_out(&layout, f.launch.module, &f.inputs.specializations, r[2].type, 260, &error),
            &error);
    assert_int_equal(layout.fields.count, SM_COUNT_OF(offsets));
    for (size_t i = 0; i < SM_COUNT_OF(offsets); i++)
        assert_int_equal(layout.fields.items[i].offset, offsets[i]);
    assert_false(sm_lay_out(&layout, f.launch.module, NULL, r[2].type, 259, &error));
    require(sm_lay_out(&layout, f.launch.module, NULL, r[1].type, 23, &error), &error);
    assert_int_equal(layout.runtime_length, 3);
    sm_vector_free(&layout.fields);
    release(&f);
}

TEST(gives_ports_their_locations)
{
    fixture f = {0};
    prepare(&f, vertex);
    const sm_ports *in = &f.launch.interface.inputs, *out = &f.launch.interface.outputs;
    assert_int_equal(in->count, 4);
    assert_true(in->items[3].location == 3 && in->items[3].component == 1);
    const uint32_t places[][2] = {{1, 0}, {1, 2}, {2, 0}, {5, 3}, {6, 3}};
    assert_int_equal(out->count, 11);
    for (size_t i = 0; i < SM_COUNT_OF(places); i++) {
        assert_int_equal(out->items[i].location, places[i][0]);
        assert_int_equal(out->items[i].component, places[i][1]);
    }
    const sm_port *last = &out->items[10];
    assert_true(last->built_in == SpvBuiltInClipDistance && last->component == 1);
    assert_int_equal(last->position, 5);
    assert_int_equal(f.expected.count, 6);
    assert_ptr_equal(sm_part_for_port(&f.expected, last), &f.expected.items[1]);
    assert_int_equal(f.expected.items[1].stride, 8);
    release(&f);
}

TEST(images_suit_their_use_and_coordinates_avoid_texel_edges)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        fixture f = {.inputs = {.seed = seed}};
        prepare(&f, fragment);
        assert_int_equal(sm_find_bound(&f.inputs, 0, 0, 0)->image.format, SpvImageFormatR32f);
        assert_int_equal(sm_find_bound(&f.inputs, 0, 1, 0)->image.format, SpvImageFormatRgba8);
        assert_int_equal(sm_find_bound(&f.inputs, 0, 1, 0)->bytes.count, 16 * 16 * 6 * 4);
        for (uint32_t i = 0; i < 2 * 32 * 32; i++) {
            const double *v = f.inputs.stage_inputs.items[i % 2].values;
            uint32_t x = i / 2 % 32, y = i / 64;
            double value = v[0] + v[1] * (x + 0.5) / 32 + v[2] * (y + 0.5) / 32;
            assert_true(value > 0 && value < 1 && fmod(value * 16 * 8, 1) != 0);
        }
        release(&f);
    }
}

TEST(seeds_vary_only_constants_that_size_nothing)
{
    bool seen[2] = {false, false};
    for (uint64_t seed = 0; seed < 8; seed++) {
        fixture f = {.inputs = {.seed = seed}};
        prepare(&f, compute);
        assert_int_equal(f.inputs.specializations.count, seed != 0);
        if (seed) {
            assert_int_equal(f.inputs.specializations.items[0].id, 5);
            seen[f.inputs.specializations.items[0].bits] = true;
        }
        release(&f);
    }
    assert_true(seen[0] && seen[1]);
}

static sm_text generated_for(sm_module *m, uint64_t seed)
{
    sm_inputs inputs = {.seed = seed};
    sm_launch launch = {0};
    sm_text json = {0};
    sm_error error;
    if (sm_prepare_launch(&launch, m, NULL, &inputs, &error))
        sm_inputs_to_json(&launch, &json);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    return json;
}

TEST(variants_get_the_inputs_of_their_originals)
{
    sm_corpus corpus = all_shaders();
    sm_fuzzer fuzzer = {0};
    uint32_t compared = 0;
    for (uint32_t i = 0; i < corpus.count; i++) {
        sm_error error;
        sm_state *original = &corpus.items[i].state;
        require(sm_fuzz(&fuzzer, original, i, 100, &(sm_fuzz_options){.all_kinds = true}, &error),
                &error);
        sm_text before = generated_for(&original->module, i);
        sm_text after = generated_for(&fuzzer.state.module, i);
        assert_string_equal(sm_text_string(&before), sm_text_string(&after));
        compared += before.count > 0;
        sm_vector_free(&before);
        sm_vector_free(&after);
    }
    assert_in_range(compared, 26, corpus.count);
    sm_fuzzer_free(&fuzzer);
    sm_corpus_free(&corpus);
}

TEST(finite_uniforms_become_facts_and_facts_uniforms)
{
    fixture from = {.inputs = {.seed = 1}}, to = {.inputs = {.seed = 2}};
    prepare(&from, compute);
    prepare(&to, compute);
    uint8_t *given = sm_claim_bound(&from.inputs, 1, 0, 0)->bytes.items;
    const uint8_t *taken = sm_find_bound(&to.inputs, 1, 0, 0)->bytes.items;
    sm_write_bits(given + 20, 32, sm_float_bits(INFINITY, 32));
    sm_write_bits(given + 256, 32, 77);
    sm_arena arena = {0};
    const Sm__FactSequence *facts = sm_facts_of_inputs(&arena, &from.launch);
    /* Three of the matrix, and the last member; the array's length could be specialized. */
    assert_int_equal(facts->n_fact, 4);
    sm_facts *known = &to.shader.state.facts;
    sm_assume_facts(known, to.launch.module, facts, "facts", (sm_warnings){0});
    assert_false(sm_check_facts(&to.launch, &known->uniforms, (sm_warnings){0}));
    sm_impose_facts(&to.launch, &to.inputs, &known->uniforms);
    assert_true(sm_check_facts(&to.launch, &known->uniforms, (sm_warnings){0}));
    assert_memory_equal(given, taken, 20);
    assert_int_equal(sm_read_bits(taken + 256, 32), 77);
    sm_arena_free(&arena);
    release(&from);
    release(&to);
}

static sm_written *put(sm_part *part, uint32_t offset, double value, int certainty, double slack)
{
    sm_write_bits(part->bytes.items + offset, 32, sm_float_bits(value, 32));
    if (certainty < 0)
        return NULL;
    sm_vector_push(&part->written, (sm_written){offset,
                                                {SM_FLOAT, 32},
                                                (uint8_t)certainty,
                                                .low = value - slack,
                                                .high = value + slack});
    return &part->written.items[part->written.count - 1];
}

enum {
    ON_DEVICE = -1
};

TEST(compares_as_far_as_both_sides_are_sure)
{
    static const struct {
        double expected, actual;
        int expected_certainty, actual_certainty;
        bool agree;
        sm_tally tally;
    } cases[] = {
        {1, 1, SM_EXACT, ON_DEVICE, true, {1, 0, 0}},
        {0.0, -0.0, SM_EXACT, ON_DEVICE, false, {1, 0, 0}},
        {1, 1.25, SM_APPROXIMATE, ON_DEVICE, true, {0, 1, 0}},
        {1, 1.26, SM_APPROXIMATE, ON_DEVICE, false, {0, 1, 0}},
        {1, NAN, SM_APPROXIMATE, ON_DEVICE, false, {0, 1, 0}},
        {1, 1.5, SM_APPROXIMATE, SM_APPROXIMATE, true, {0, 1, 0}},
        {1, 0.49, SM_APPROXIMATE, SM_APPROXIMATE, false, {0, 1, 0}},
        {1, 1.25, SM_EXACT, SM_APPROXIMATE, true, {0, 1, 0}},
        {1, 9, SM_UNKNOWN, ON_DEVICE, true, {0, 0, 1}},
        {1, 9, SM_EXACT, SM_UNKNOWN, true, {0, 0, 1}},
        {1, 1, SM_EXACT, SM_UNKNOWN, true, {0, 0, 1}},
    };
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        fixture f = {0};
        prepare(&f, compute);
        put(f.expected.items, 12, cases[i].expected, cases[i].expected_certainty, 0.25);
        put(f.actual.items, 12, cases[i].actual, cases[i].actual_certainty, 0.25);
        sm_comparison c = sm_compare_results(&f.expected, &f.actual, &f.inputs);
        assert_int_equal(!c.part, cases[i].agree);
        assert_memory_equal(&c.tally, &cases[i].tally, sizeof c.tally);
        release(&f);
    }
}

TEST(a_missing_part_counts_as_unchanged)
{
    const char *const modules[] = {compute, fragment};
    for (size_t i = 0; i < SM_COUNT_OF(modules); i++) {
        fixture f = {0};
        prepare(&f, modules[i]);
        const sm_result none = {0};
        sm_part *last = &f.expected.items[f.expected.count - 1];
        assert_null(sm_compare_results(&f.expected, &none, &f.inputs).part);
        put(last, 8, 7, SM_EXACT, 0);
        assert_ptr_equal(sm_compare_results(&f.expected, &none, &f.inputs).part, last);
        assert_ptr_equal(sm_compare_results(&none, &f.expected, &f.inputs).part, last);
        release(&f);
    }
}

static void assert_explained(fixture *f, const char *wanted)
{
    sm_text text = {0};
    sm_comparison c = sm_compare_results(&f->expected, &f->actual, &f->inputs);
    assert_non_null(c.part);
    sm_explain_difference(&c, &f->launch, NULL, &text);
    assert_string_equal(text.items, wanted);
    sm_vector_free(&text);
    release(f);
}

TEST(explains_the_first_difference)
{
    fixture buffer = {0}, pixel = {0}, output = {0};
    prepare(&buffer, compute);
    sm_written *written = put(buffer.expected.items, 8, 0.5, SM_APPROXIMATE, 0.25);
    written->store = sm_def(buffer.launch.module, 30)->next;
    written->invocation = 13;
    put(buffer.actual.items, 8, 2, ON_DEVICE, 0);
    put(buffer.actual.items, 40, 9, ON_DEVICE, 0);
    assert_explained(&buffer, "buffer 0:2 differs at offset 8\n"
                              "  expected 0.5 (0x3f000000), or from 0.25 to 0.75\n"
                              "    written by OpStore %30 %31 (sum.comp:12), in invocation "
                              "(1, 1, 0) of workgroup (1, 0, 0)\n"
                              "  actual   2 (0x40000000)\n");
    prepare(&pixel, fragment);
    pixel.actual.items[0].bytes.items[(2 * 32 + 5) * 4 + 1] = 9;
    assert_explained(&pixel, "colour 1 differs at pixel (5, 2), channel g\n"
                             "  expected 0 (0x00), which the shader leaves as it was\n"
                             "  actual   9 (0x09)\n");
    prepare(&output, vertex);
    put(&output.expected.items[4], 3 * 16 + 12, 1, SM_EXACT, 0)->invocation = 3;
    assert_explained(&output, "output 5 differs at vertex 3, component 3\n"
                              "  expected 1 (0x3f800000)\n"
                              "    written by vertex 3\n"
                              "  actual   0 (0x00000000)\n");
}

RUN_TESTS(cmocka_unit_test(reflects_buffers_and_specialized_sizes),
          cmocka_unit_test(gives_ports_their_locations),
          cmocka_unit_test(images_suit_their_use_and_coordinates_avoid_texel_edges),
          cmocka_unit_test(seeds_vary_only_constants_that_size_nothing),
          cmocka_unit_test(variants_get_the_inputs_of_their_originals),
          cmocka_unit_test(finite_uniforms_become_facts_and_facts_uniforms),
          cmocka_unit_test(compares_as_far_as_both_sides_are_sure),
          cmocka_unit_test(a_missing_part_counts_as_unchanged),
          cmocka_unit_test(explains_the_first_difference))
