/* Compares the analyses with their definitions, worked out the slow way, on variants. */
#include "support.h"

#include "analysis/audit.h"
#include "analysis/exits.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "engine/fuzzer.h"

typedef struct {
    const sm_inst *from, *to;
} extra_edge;

static void visit(sm_module *m, const sm_inst *block, const sm_inst *avoided, extra_edge extra,
                  bool *reached)
{
    if (block == avoided || reached[block->info])
        return;
    reached[block->info] = true;
    sm_for_successors(edge, m, block)
        visit(m, edge.block, avoided, extra, reached);
    if (extra.to && block == extra.from)
        visit(m, extra.to, avoided, extra, reached);
}

/* By each block's `info`: whether a path from the entry gets there without passing `avoided`. */
static bool *reach_avoiding(sm_module *m, const sm_inst *function, const sm_inst *avoided,
                            extra_edge extra)
{
    bool *reached = sm_arena_new(&m->scratch, bool, m->blocks.count);
    visit(m, sm_entry_block(m, function), avoided, extra, reached);
    return reached;
}

static void compare_dominators(sm_module *m, const sm_inst *function, uint32_t answers[2])
{
    const bool *reachable = reach_avoiding(m, function, NULL, (extra_edge){0});
    sm_for_blocks(above, m, function) {
        const bool *bypassed = reach_avoiding(m, function, above, (extra_edge){0});
        sm_for_blocks(below, m, function) {
            bool expected = reachable[below->info] && !bypassed[below->info];
            assert_int_equal(sm_dominates(m, above, below), expected);
            answers[expected]++;
        }
    }
}

static bool uses_stay_dominated(sm_module *m, const sm_inst *function, extra_edge extra)
{
    sm_for_blocks(home, m, function) {
        const bool *bypassed = reach_avoiding(m, function, home, extra);
        sm_for_children(inst, m, home)
            sm_for_uses(use, m, inst->id)
                if (bypassed[sm_block_of(m, sm_point_of_use(m, use.user, use.index))->info])
                    return false;
    }
    return true;
}

static void compare_side_exits(sm_module *m, const sm_inst *function, uint32_t answers[2])
{
    sm_for_blocks(from, m, function) {
        const sm_inst *loop = sm_enclosing_loop(m, from),
                      *construct = sm_enclosing_construct(m, from);
        if (!construct || !sm_sole_successor(m, from) ||
            m->functions.items[function->info].unreachable_blocks)
            continue;
        bool can_continue = loop && !sm_in_continue_part(m, loop, from);
        sm_inst *targets[] = {sm_merge_block(m, construct), loop ? sm_merge_block(m, loop) : NULL,
                              can_continue ? sm_continue_target(m, loop) : NULL};
        for (size_t i = 0; i < SM_COUNT_OF(targets) && targets[i]; i++) {
            bool expected = uses_stay_dominated(m, function, (extra_edge){from, targets[i]});
            assert_int_equal(sm_side_exit_keeps_dominance(m, from, targets[i]), expected);
            answers[expected]++;
        }
    }
}

static void compare_post_dominators(sm_module *m, const sm_inst *function, uint32_t answers[2])
{
    sm_for_blocks(gate, m, function) {
        bool *reached = sm_arena_new(&m->scratch, bool, m->blocks.count);
        /* The four blocks before the gate, where both answers are likely. */
        sm_inst *start = gate;
        for (int i = 0; i < 4 && (start = sm_prev(m, start)) && start->op == SpvOpLabel; i++) {
            memset(reached, 0, m->blocks.count);
            visit(m, start, gate, (extra_edge){0}, reached);
            bool expected = true;
            sm_for_blocks(block, m, function)
                expected &= !reached[block->info] || sm_is_branch(sm_terminator(m, block)->op);
            assert_int_equal(sm_post_dominates(m, gate, start), expected);
            answers[expected]++;
        }
    }
}

/* Both answers must come up often, or the comparison shows little. */
static void compare_on_variants(void (*compare)(sm_module *, const sm_inst *, uint32_t[2]))
{
    sm_corpus corpus = all_shaders();
    sm_fuzzer fuzzer = {0};
    sm_module *m = &fuzzer.state.module;
    uint32_t answers[2] = {0};
    for (uint32_t seed = 0; seed < 2 * corpus.count; seed++) {
        sm_fuzz(&fuzzer, &corpus.items[seed % corpus.count].state, seed, 400, &(sm_fuzz_options){0},
                NULL);
        sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
            if (function->op == SpvOpFunction && sm_entry_block(m, function))
                compare(m, function, answers);
    }
    assert_true(answers[false] > 100 && answers[true] > 100);
    sm_fuzzer_free(&fuzzer);
    sm_corpus_free(&corpus);
}

TEST(dominators_match_their_definition)
{
    compare_on_variants(compare_dominators);
}

TEST(side_exits_are_judged_as_by_a_full_search)
{
    compare_on_variants(compare_side_exits);
}

TEST(post_dominators_match_their_definition)
{
    compare_on_variants(compare_post_dominators);
}

static bool audit_analyses(void *context, sm_state *s, sm_answer answer, sm_error *error)
{
    (void)context, (void)answer;
    return sm_audit_analyses(&s->module, error);
}

/* After a pass the edits of several entries may be waiting, unlike after each entry. */
TEST(flow_that_is_updated_after_many_edits_is_as_if_computed_afresh)
{
    sm_corpus corpus = all_shaders();
    sm_fuzzer fuzzer = {0};
    sm_error error;
    const sm_fuzz_options options = {.pass_inspector = {audit_analyses, NULL}};
    for (uint32_t seed = 0; seed < corpus.count; seed++)
        require(sm_fuzz(&fuzzer, &corpus.items[seed].state, seed, 200, &options, &error), &error);
    sm_fuzzer_free(&fuzzer);
    sm_corpus_free(&corpus);
}

TEST(an_edit_leaves_the_flow_of_distant_blocks_alone)
{
    sm_shader shader = shader_from_text(
        "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
        "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = OpConstantFalse %3\n"
        "%5 = OpFunction %1 None %2 %10 = OpLabel OpBranch %11 %11 = OpLabel OpBranch %12\n"
        "%12 = OpLabel OpBranch %13 %13 = OpLabel OpBranch %14 %14 = OpLabel OpReturn\n"
        "OpFunctionEnd\n");
    sm_module *m = &shader.state.module;
    sm_error error;
    uint64_t spare_before = sm_flow(m, sm_def(m, 10))->spare;
    uint64_t enter_after = sm_flow(m, sm_def(m, 14))->enter;
    sm_add_loop_before(m, sm_def(m, 12), (sm_new_loop){.header = 20, .latch = 21, .condition = 4});
    assert_ptr_equal(sm_immediate_dominator(m, sm_def(m, 12)), sm_def(m, 21));
    assert_int_equal(sm_flow(m, sm_def(m, 10))->spare, spare_before);
    assert_int_equal(sm_flow(m, sm_def(m, 14))->enter, enter_after);
    require(sm_audit_analyses(m, &error), &error);
    sm_shader_free(&shader);
}

TEST(splits_outlast_the_spare_interval_numbers)
{
    sm_shader shader =
        shader_from_text("OpCapability Shader OpCapability Linkage\n"
                         "OpMemoryModel Logical GLSL450\n"
                         "%1 = OpTypeVoid %2 = OpTypeFunction %1\n"
                         "%3 = OpFunction %1 None %2 %4 = OpLabel OpReturn OpFunctionEnd\n");
    sm_module *m = &shader.state.module;
    sm_error error;
    for (sm_id label = 10; label < 150; label++) {
        const sm_inst *added = sm_split_block(m, sm_terminator(m, sm_def(m, 4)), label);
        require(sm_audit_analyses(m, &error), &error);
        assert_true(sm_dominates(m, added, sm_def(m, 10)));
        assert_false(sm_dominates(m, added, sm_def(m, 4)));
    }
    sm_flow(m, sm_def(m, 20))->enter = 1;
    assert_false(sm_audit_analyses(m, &error));
    sm_shader_free(&shader);
}

/* Block 12 lies in no construct, since nothing leads to it. */
static const char loop_with_stray_header[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = OpConstantFalse %3\n"
    "%5 = OpFunction %1 None %2 %10 = OpLabel OpBranch %11\n"
    "%11 = OpLabel OpLoopMerge %17 %16 None OpBranch %13\n"
    "%12 = OpLabel OpSelectionMerge %15 None OpBranchConditional %4 %15 %14\n"
    "%13 = OpLabel OpBranch %14 %14 = OpLabel OpBranch %15 %15 = OpLabel OpBranch %16\n"
    "%16 = OpLabel OpBranchConditional %4 %11 %17 %17 = OpLabel OpBranch %18\n"
    "%18 = OpLabel OpReturn OpFunctionEnd\n";

static sm_id any_label(const sm_module *m, sm_random *random)
{
    sm_id chosen = 0;
    uint32_t count = 0;
    sm_for_blocks(block, m, sm_def(m, 5))
        if (!sm_random_below(random, ++count))
            chosen = block->id;
    return chosen;
}

static void edit_flow_anyhow(sm_module *m, sm_random *random)
{
    sm_inst *block = sm_def(m, any_label(m, random));
    sm_inst *exit = sm_terminator(m, block), *merge = sm_merge_of(m, block);
    sm_id one = any_label(m, random), other = any_label(m, random);
    uint32_t choice = sm_random_below(random, 6);
    if (choice == 0) {
        sm_rewrite(m, exit, SpvOpBranch, SM_OPERANDS(one));
    } else if (choice == 1) {
        sm_rewrite(m, exit, SpvOpBranchConditional, SM_OPERANDS(4, one, other));
    } else if (choice == 2) {
        sm_split_block(m, sm_block_tail(m, block), m->bound);
    } else if (choice == 3 && one != block->id) {
        sm_replace_mentions(m, block->id, one);
        sm_remove(m, block);
    } else if (merge) {
        sm_remove(m, merge);
    } else if (choice == 4) {
        sm_insert(m, sm_before(exit), SpvOpSelectionMerge, 0, 0, SM_OPERANDS(one, 0));
    } else {
        sm_insert(m, sm_before(exit), SpvOpLoopMerge, 0, 0, SM_OPERANDS(one, other, 0));
    }
}

static void assert_constructs_lead_out(sm_module *m, const sm_inst *block)
{
    uint32_t depth = 0;
    for (const sm_inst *merge; (merge = sm_enclosing_construct(m, block));
         block = sm_at(m, merge->parent)) {
        assert_false(sm_is_removed(merge));
        assert_true(++depth < m->blocks.count);
    }
}

/* Unsound entries may leave a module invalid, and later ones still ask about its flow. */
TEST(the_constructs_of_an_invalid_module_can_be_walked)
{
    sm_shader shader = shader_from_text(loop_with_stray_header);
    sm_module m = {0};
    for (uint32_t seed = 0; seed < 20000; seed++) {
        sm_random random = {seed};
        sm_module_copy(&m, &shader.state.module);
        for (int edits = 0; edits < 12; edits++) {
            edit_flow_anyhow(&m, &random);
            sm_for_blocks(block, &m, sm_def(&m, 5))
                assert_constructs_lead_out(&m, block);
        }
    }
    sm_module_free(&m);
    sm_shader_free(&shader);
}

TEST(an_unreachable_header_does_not_place_its_merge_block)
{
    sm_shader shader = shader_from_text(loop_with_stray_header);
    sm_module *m = &shader.state.module;
    sm_inst *merge = sm_insert(m, sm_before(sm_terminator(m, sm_def(m, 14))), SpvOpSelectionMerge,
                               0, 0, SM_OPERANDS(13, 0));
    sm_compute_flow_without(m, sm_def(m, 5), NULL);
    assert_ptr_equal(sm_enclosing_construct(m, sm_def(m, 15)), merge);
    sm_remove(m, merge);
    assert_ptr_equal(sm_enclosing_construct(m, sm_def(m, 15)), sm_merge_of(m, sm_def(m, 11)));
    sm_shader_free(&shader);
}

RUN_TESTS(cmocka_unit_test(dominators_match_their_definition),
          cmocka_unit_test(side_exits_are_judged_as_by_a_full_search),
          cmocka_unit_test(post_dominators_match_their_definition),
          cmocka_unit_test(flow_that_is_updated_after_many_edits_is_as_if_computed_afresh),
          cmocka_unit_test(an_edit_leaves_the_flow_of_distant_blocks_alone),
          cmocka_unit_test(splits_outlast_the_spare_interval_numbers),
          cmocka_unit_test(the_constructs_of_an_invalid_module_can_be_walked),
          cmocka_unit_test(an_unreachable_header_does_not_place_its_merge_block))
