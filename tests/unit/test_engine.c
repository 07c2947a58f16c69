#include "support.h"

#include "engine/fuzzer.h"
#include "engine/replay.h"
#include "ir/binary.h"
#include "ir/constants.h"
#include "morph/wgsl.h"
#include "shader/audit.h"
#include "shader/donors.h"

typedef struct {
    sm_corpus corpus;
    sm_donor_pool donors;
    sm_fuzzer fuzzer;
    sm_state replayed;
    sm_steps steps;
    sm_words words;
    sm_arena arena;
    sm_error error;
} rig;

static void free_rig(rig *r)
{
    sm_donor_pool_free(&r->donors);
    sm_corpus_free(&r->corpus);
    sm_fuzzer_free(&r->fuzzer);
    sm_state_free(&r->replayed);
    sm_vector_free(&r->steps);
    sm_vector_free(&r->words);
    sm_arena_free(&r->arena);
}

/* The seed also chooses the shader. The entries are left in `steps`. */
static const sm_shader *generate(rig *r, uint32_t seed, uint32_t count, sm_fuzz_options options)
{
    const sm_shader *shader = &r->corpus.items[seed % r->corpus.count];
    sm_sequence sequence;
    if (!r->donors.slots.count)
        sm_add_donor_corpus(&r->donors, &r->corpus);
    options.donors = sm_donors_of(&r->donors);
    options.features = sm_random_chance(&(sm_random){~seed}, 60) ? SM_ALL_FEATURES : 0;
    sm_arena_reset(&r->arena);
    require(sm_fuzz(&r->fuzzer, &shader->state, seed, count, &options, &r->error) &&
                sm_decode_sequence(&r->arena, &r->fuzzer.recording.bytes, &sequence, &r->error),
            &r->error);
    sm_steps_of(&sequence, false, &r->steps);
    return shader;
}

static void replay(rig *r, const sm_shader *shader)
{
    sm_state_copy(&r->replayed, &shader->state);
    sm_replay(&r->replayed, &r->steps, UINT32_MAX, (sm_inspector){0}, &r->error);
    sm_module_write(&r->replayed.module, &r->words);
}

/* All that is asked of this is not to crash. */
static void replay_unsound_too(rig *r, const sm_shader *shader)
{
    for (uint32_t i = 0; i < r->steps.count; i++)
        r->steps.items[i].may_be_unsound = true;
    replay(r, shader);
}

TEST(the_table_agrees_with_the_format)
{
    for (size_t row = 0; row < SM_KIND_COUNT; row++) {
        assert_string_equal(sm_kind_name(sm_kinds[row].number), sm_kinds[row].name);
        assert_ptr_equal(sm_kind_named(sm_kinds[row].name), &sm_kinds[row]);
        assert_true(sm_kinds[row].least_chance <= sm_kinds[row].most_chance);
    }
}

TEST(the_budget_is_kept_exactly_and_a_longer_run_extends_a_shorter)
{
    rig r = {.corpus = all_shaders()};
    sm_bytes longer = {0};
    for (uint32_t seed = 0; seed < 300; seed++) {
        generate(&r, seed, 100, (sm_fuzz_options){0});
        sm_vector_copy(&longer, &r.fuzzer.recording.bytes);
        generate(&r, seed, seed % 50, (sm_fuzz_options){0});
        assert_int_equal(r.steps.count, seed % 50);
        assert_memory_equal(r.fuzzer.recording.bytes.items, longer.items,
                            r.fuzzer.recording.bytes.count);
    }
    sm_vector_free(&longer);
    free_rig(&r);
}

TEST(every_kind_is_proposed_and_swarms_leave_kinds_out)
{
    rig r = {.corpus = all_shaders()};
    uint32_t entries[SM_KIND_COUNT] = {0}, variants[SM_KIND_COUNT] = {0}, runs = 500, count = 300;
    for (uint32_t seed = 0; seed < runs; seed++) {
        generate(&r, seed, count, (sm_fuzz_options){0});
        for (size_t row = 0; row < SM_KIND_COUNT; row++) {
            entries[row] += r.fuzzer.proposer.applied[row];
            variants[row] += r.fuzzer.proposer.applied[row] > 0;
        }
    }
    for (size_t row = 0; row < SM_KIND_COUNT; row++)
        if (!entries[row] || entries[row] > runs * count * 15 / 100)
            fail_msg("%s makes %u entries", sm_kinds[row].name, entries[row]);
    assert_in_range(variants[SM_ROW_load], runs / 4, runs * 3 / 4);
    free_rig(&r);
}

TEST(shuffles_and_wrappers_come_in_every_form)
{
    rig r = {.corpus = all_shaders()};
    sm_fuzz_options options = {0};
    options.only[SM_ROW_vector_shuffle] = options.only[SM_ROW_add_early_terminator_wrapper] = true;
    uint32_t lanes = 0, kills = 0, terminates = 0, unreachables = 0;
    for (uint32_t seed = 0; seed < r.corpus.count; seed++) {
        generate(&r, seed, 40, options);
        for (uint32_t i = 0; i < r.steps.count; i++) {
            sm_entry entry = r.steps.items[i].entry;
            if (entry.kind == SM_KIND_vector_shuffle)
                lanes |= 1u << ((const Sm__VectorShuffle *)entry.message)->n_component;
            if (entry.kind != SM_KIND_add_early_terminator_wrapper)
                continue;
            uint32_t op = ((const Sm__AddEarlyTerminatorWrapper *)entry.message)->opcode;
            kills += op == SpvOpKill;
            terminates += op == SpvOpTerminateInvocation;
            unreachables += op == SpvOpUnreachable;
        }
    }
    assert_int_equal(lanes, 1 << 2 | 1 << 3 | 1 << 4);
    assert_true(kills && terminates && unreachables);
    free_rig(&r);
}

/* Recommendations make one kind follow another, and a cycle keeps to few kinds. */
TEST(each_strategy_has_its_character)
{
    rig r = {.corpus = all_shaders()};
    uint32_t kinds_used[3] = {0}, followed[3] = {0};
    for (sm_strategy strategy = 0; strategy < 3; strategy++) {
        for (uint32_t seed = 0; seed < 100; seed++) {
            generate(&r, seed, 300, (sm_fuzz_options){.strategy = strategy, .all_kinds = true});
            assert_int_equal(r.steps.count, 300);
            for (size_t row = 0; row < SM_KIND_COUNT; row++)
                kinds_used[strategy] += r.fuzzer.proposer.applied[row] > 0;
            for (uint32_t i = 1; i < r.steps.count; i++)
                followed[strategy] +=
                    r.steps.items[i - 1].entry.kind == SM_KIND_add_synonym &&
                    r.steps.items[i].entry.kind == SM_KIND_replace_id_with_synonym;
        }
    }
    assert_true(followed[SM_STRATEGY_RANDOM] > 2 * followed[SM_STRATEGY_SIMPLE]);
    assert_true(followed[SM_STRATEGY_LOOPED] > 2 * followed[SM_STRATEGY_SIMPLE]);
    assert_true(kinds_used[SM_STRATEGY_LOOPED] < kinds_used[SM_STRATEGY_RANDOM]);
    free_rig(&r);
}

/* How many instructions of each sort that WGSL lacks the module has. */
typedef struct {
    uint32_t opcodes, mixed_signs, hints, other_widths, non_finite;
} beyond_wgsl;

static void count_beyond_wgsl(const sm_module *m, beyond_wgsl *counts)
{
    for (sm_handle handle = SM_MARKERS + 1; handle < m->inst_count; handle++) {
        const sm_inst *inst = sm_at(m, handle);
        if (sm_is_removed(inst))
            continue;
        bool is_float = sm_op_of(m, inst->type) == SpvOpTypeFloat;
        counts->opcodes += !sm_wgsl_has_opcode(inst->op) || inst->op == SpvOpSpecConstantOp;
        counts->mixed_signs += sm_mixes_signedness(m, inst);
        counts->hints +=
            inst->op == SpvOpInBoundsAccessChain ||
            (inst->op == SpvOpLoad && inst->arg_count > 1) ||
            (inst->op == SpvOpBranchConditional && inst->arg_count > 3) ||
            (inst->op == SpvOpDecorate && sm_arg(m, inst, 1) == SpvDecorationNoContraction);
        counts->other_widths +=
            (inst->op == SpvOpTypeInt || inst->op == SpvOpTypeFloat) && sm_arg(m, inst, 0) != 32;
        counts->non_finite += inst->op == SpvOpConstant && is_float &&
                              sm_classify_float(sm_constant_bits(m, inst),
                                                sm_bit_width(m, inst->type)) == SM_FLOAT_NOT_FINITE;
    }
}

/* Copies of what the input has already may appear, so only a sort that it lacks must stay away. */
TEST(the_wgsl_target_adds_nothing_that_wgsl_lacks)
{
    rig r = {.corpus = all_shaders()};
    beyond_wgsl unrestricted = {0};
    for (uint32_t seed = 0; seed < 300; seed++) {
        beyond_wgsl before = {0}, after = {0};
        count_beyond_wgsl(
            &generate(&r, seed, 500, (sm_fuzz_options){.for_wgsl = true})->state.module, &before);
        count_beyond_wgsl(&r.fuzzer.state.module, &after);
        if ((after.opcodes && !before.opcodes) || (after.mixed_signs && !before.mixed_signs) ||
            (after.hints && !before.hints) || after.other_widths > before.other_widths ||
            after.non_finite > before.non_finite)
            fail_msg("seed %u: %u %u %u %u %u", seed, after.opcodes, after.mixed_signs, after.hints,
                     after.other_widths, after.non_finite);
        if (seed < 40 && !before.opcodes && !before.mixed_signs && !before.hints) {
            generate(&r, seed, 500, (sm_fuzz_options){0});
            count_beyond_wgsl(&r.fuzzer.state.module, &unrestricted);
        }
    }
    assert_true(unrestricted.opcodes && unrestricted.mixed_signs && unrestricted.hints);
    free_rig(&r);
}

TEST(every_step_passes_the_audit)
{
    rig r = {.corpus = all_shaders()};
    for (uint32_t seed = 0; seed < r.corpus.count; seed++) {
        sm_auditor auditor = {.environment = r.corpus.items[seed].environment};
        generate(&r, seed, 120, (sm_fuzz_options){.inspector = sm_audit_with(&auditor)});
    }
    free_rig(&r);
}

/* Many kinds need others to prepare their sites, so each is run on its own and among all. */
TEST(each_kind_keeps_the_result)
{
    rig r = {.corpus = all_shaders()};
    assert(r.corpus.count);
    sm_baseline *baselines = sm_allocate(r.corpus.count * sizeof *baselines);
    for (uint32_t i = 0; i < r.corpus.count; i++)
        sm_take_baseline(&baselines[i], &r.corpus.items[i], &r.error);
    for (uint32_t row = 0; row < SM_KIND_COUNT; row++) {
        uint32_t judged = 0;
        for (uint32_t seed = 100 * row; seed < 100 * row + 400 && judged < 3; seed++) {
            const sm_baseline *baseline = &baselines[seed % r.corpus.count];
            sm_fuzz_options options = {.all_kinds = true};
            options.only[row] = seed < 100 * row + r.corpus.count;
            if (!sm_has_result(baseline))
                continue;
            generate(&r, seed, options.only[row] ? 40 : 400, options);
            if (!r.fuzzer.proposer.applied[row])
                continue;
            sm_text why = {0};
            sm_tally tally;
            if (sm_hold_to_baseline(baseline, &r.fuzzer.state.module, &tally, &why) == SM_DIFFERENT)
                fail_msg("%s, seed %u: %s", sm_kinds[row].name, seed, why.items);
            judged += tally.exact > 0;
            sm_vector_free(&why);
        }
        if (!judged)
            fail_msg("%s was never run", sm_kinds[row].name);
    }
    for (uint32_t i = 0; i < r.corpus.count; i++)
        sm_baseline_free(&baselines[i]);
    free(baselines);
    free_rig(&r);
}

TEST(entries_deleted_or_swapped_give_a_valid_module)
{
    rig r = {.corpus = all_shaders()};
    sm_random random = {1};
    for (uint32_t seed = 0; seed < 300; seed++) {
        const sm_shader *shader = generate(&r, seed, 400, (sm_fuzz_options){0});
        for (uint32_t i = 0; i < r.steps.count; i++)
            r.steps.items[i].applied = !sm_random_chance(&random, 2 + seed % 30);
        sm_keep_applied(&r.steps);
        for (uint32_t swaps = seed % 2 ? r.steps.count / 20 : 0; swaps; swaps--) {
            sm_step *a = &r.steps.items[sm_random_below(&random, r.steps.count)];
            sm_step *b = &r.steps.items[sm_random_below(&random, r.steps.count)], first = *a;
            *a = *b;
            *b = first;
        }
        replay(&r, shader);
        if (!sm_validate(&r.words, shader->environment, &r.error))
            fail_msg("seed %u: %s", seed, r.error.message);
        replay_unsound_too(&r, shader);
    }
    free_rig(&r);
}

static void damage(ProtobufCMessage *message, sm_random *random, uint32_t bound)
{
    const ProtobufCFieldDescriptor *field =
        &message->descriptor->fields[sm_random_below(random, message->descriptor->n_fields)];
    uint32_t count = sm_field_is_repeated(field) ? (uint32_t)sm_field_count(message, field) : 1;
    if (!count)
        return;
    uint32_t index = sm_random_below(random, count);
    sm_field_value value = sm_field_get(message, field, index);
    const uint32_t numbers[] = {sm_random_below(random, bound), sm_random_below(random, bound),
                                sm_random_below(random, 8), value.number - 1, UINT32_MAX};
    if (field->type != PROTOBUF_C_TYPE_MESSAGE)
        value.number = numbers[sm_random_below(random, SM_COUNT_OF(numbers))];
    else if (value.message && (sm_field_is_repeated(field) || sm_random_chance(random, 95)))
        damage(value.message, random, bound);
    else
        value.message = NULL;
    sm_field_set(message, field, index, value);
}

/* Fine must mean valid whatever the message, and not even an unsound entry may cause a crash. */
TEST(damaged_entries_are_safe)
{
    rig r = {.corpus = all_shaders()};
    sm_random random = {1};
    for (uint32_t seed = 0; seed < 600; seed++) {
        const sm_shader *shader = generate(&r, seed, 300, (sm_fuzz_options){0});
        for (uint32_t i = 0; i < r.steps.count; i++)
            if (sm_random_chance(&random, 25))
                damage((ProtobufCMessage *)r.steps.items[i].entry.message, &random,
                       r.fuzzer.state.module.bound);
        replay(&r, shader);
        if (!sm_validate(&r.words, shader->environment, &r.error))
            fail_msg("seed %u: %s", seed, r.error.message);
        replay_unsound_too(&r, shader);
    }
    free_rig(&r);
}

RUN_TESTS(cmocka_unit_test(the_table_agrees_with_the_format),
          cmocka_unit_test(the_budget_is_kept_exactly_and_a_longer_run_extends_a_shorter),
          cmocka_unit_test(every_kind_is_proposed_and_swarms_leave_kinds_out),
          cmocka_unit_test(shuffles_and_wrappers_come_in_every_form),
          cmocka_unit_test(each_strategy_has_its_character),
          cmocka_unit_test(the_wgsl_target_adds_nothing_that_wgsl_lacks),
          cmocka_unit_test(every_step_passes_the_audit),
          cmocka_unit_test(each_kind_keeps_the_result),
          cmocka_unit_test(entries_deleted_or_swapped_give_a_valid_module),
          cmocka_unit_test(damaged_entries_are_safe))
