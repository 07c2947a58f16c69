/* Fuzzing, replaying, shrinking and reducing. */
#include "api/handles.h"
#include "ir/binary.h"
#include "process/parallel.h"
#include "reduce/reduce.h"
#include "reduce/shrink.h"
#include "shader/replay_input.h"

_Static_assert((int)SPVMORPH_FEATURE_SPIRV_1_6 == (int)SM_FEATURE_SPIRV_1_6,
               "the bits are the same");

spvmorph_status spvmorph_fuzz(spvmorph_context *context, const spvmorph_module *module,
                              const spvmorph_fuzz_options *options, spvmorph_output **variant)
{
    spvmorph_fuzz_options ours = {0};
    spvmorph_output *output = sm_allocate(sizeof *output);
    sm_fuzzer *fuzzer = &context->fuzzer;
    bool ok = sm_take_options(context, &ours, sizeof ours, options) &&
              (ours.steps <= SM_MAX_STEPS ||
               sm_fail_usage(&context->error, "steps must be at most %d", SM_MAX_STEPS)) &&
              (ours.features <= SM_ALL_FEATURES ||
               sm_fail_usage(&context->error, "features has a bit that this release lacks")) &&
              sm_fuzz(fuzzer, &module->shader.state, ours.seed,
                      ours.steps ? ours.steps : SM_DEFAULT_STEPS,
                      &(sm_fuzz_options){ours.classic, .for_wgsl = ours.for_wgsl,
                                         .features = (uint32_t)ours.features,
                                         .donors = sm_donors_behind(ours.donors)},
                      &context->error);
    if (ok) {
        sm_module_write(&fuzzer->state.module, &output->words);
        sm_vector_copy(&output->sequence.bytes, &fuzzer->recording.bytes);
        output->sequence.count = fuzzer->recording.count;
    }
    return sm_hand_over(context, ok, output, variant);
}

/* With a copy of the module. */
static bool load(spvmorph_context *context, const spvmorph_module *module, const void *sequence,
                 size_t byte_count, bool may_be_unsound, sm_replay_input *input)
{
    sm_shader *shader = &input->shader;
    sm_bytes bytes = {0};
    bool ok = (sm_take_bytes(context, sequence, byte_count, &bytes) &&
               sm_decode_sequence(&shader->arena, &bytes, &input->sequence, &context->error)) ||
              sm_fail_within(&context->error, "the sequence");
    sm_vector_free(&bytes);
    if (!ok)
        return false;
    shader->name = module->shader.name;
    shader->environment = module->shader.environment;
    sm_vector_copy(&shader->words, &module->shader.words);
    sm_state_copy(&shader->state, &module->shader.state);
    sm_prepare_replay(input, "the sequence", may_be_unsound, context->warnings);
    return true;
}

static void record_and_free(sm_replay_input *input, bool ok, sm_id first_borrowed_id,
                            spvmorph_output *output)
{
    input->first_borrowed_id = first_borrowed_id;
    if (ok)
        sm_record_replayed(input, &input->steps, &output->sequence);
    sm_replay_input_free(input);
}

spvmorph_status spvmorph_replay(spvmorph_context *context, const spvmorph_module *module,
                                const void *sequence, size_t byte_count,
                                const spvmorph_replay_options *options, spvmorph_output **variant)
{
    spvmorph_replay_options ours = {0};
    spvmorph_output *output = sm_allocate(sizeof *output);
    sm_replay_input input = {0};
    sm_state *state = &input.shader.state;
    bool ok =
        sm_take_options(context, &ours, sizeof ours, options) &&
        load(context, module, sequence, byte_count, !ours.sound, &input) &&
        sm_replay(state, &input.steps, input.steps.count, (sm_inspector){0}, &context->error) &&
        (!ours.strict || sm_check_none_skipped(&input.steps, input.steps.count, &context->error));
    if (ok) {
        sm_keep_applied(&input.steps);
        sm_module_write(&state->module, &output->words);
    }
    bool has_borrowed = sm_has_borrowed_ids(state);
    record_and_free(&input, ok, has_borrowed ? state->first_overflow_id : 0, output);
    return sm_hand_over(context, ok, output, variant);
}

typedef struct {
    spvmorph_test *test;
    void *user_data;
    spvmorph_search_options options;
} tester;

static sm_interest run_test(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    const tester *t = context;
    spvmorph_interest interest = t->test(t->user_data, module->items, module->count);
    return interest == SPVMORPH_INTERESTING ? SM_INTERESTING
           : interest == SPVMORPH_GIVE_UP   ? SM_GIVE_UP
                                            : SM_BORING;
}

static bool start_tester(spvmorph_context *context, tester *t,
                         const spvmorph_search_options *theirs, sm_test *test)
{
    if (!sm_take_options(context, &t->options, sizeof t->options, theirs))
        return false;
    *test = (sm_test){run_test, t, SM_MAX(t->options.jobs, 1)};
    return test->jobs <= SM_MAX_JOBS ||
           sm_fail_usage(&context->error, "jobs must be at most %d", SM_MAX_JOBS);
}

static bool check_start(spvmorph_context *context, sm_search_result result)
{
    return result.start == SM_INTERESTING ||
           sm_fail_input(&context->error, "the starting case is not interesting");
}

spvmorph_status spvmorph_shrink(spvmorph_context *context, const spvmorph_module *module,
                                const void *sequence, size_t byte_count, spvmorph_test *test,
                                void *user_data, const spvmorph_search_options *options,
                                spvmorph_output **variant)
{
    tester t = {test, .user_data = user_data};
    spvmorph_output *output = sm_allocate(sizeof *output);
    sm_replay_input input = {0};
    sm_shrink_options ours = {.arena = &input.shader.arena};
    bool ok = start_tester(context, &t, options, &ours.test) &&
              load(context, module, sequence, byte_count, true, &input) &&
              check_start(context, sm_shrink(&input.shader, &input.steps, &output->words, &ours));
    record_and_free(&input, ok, input.shader.state.first_overflow_id, output);
    return sm_hand_over(context, ok, output, variant);
}

spvmorph_status spvmorph_reduce(spvmorph_context *context, const spvmorph_module *module,
                                spvmorph_test *test, void *user_data,
                                const spvmorph_search_options *options, spvmorph_output **reduced)
{
    tester t = {test, .user_data = user_data};
    spvmorph_output *output = sm_allocate(sizeof *output);
    sm_reduce_options ours = {.environment = module->shader.environment};
    sm_definedness definedness;
    bool ok = start_tester(context, &t, options, &ours.test);
    if (ok && t.options.keep_defined) {
        ours.definedness = &definedness;
        ok = sm_demand_definedness(&definedness, &t.options.keep_defined->run.launch,
                                   &context->error);
    }
    sm_vector_copy(&output->words, &module->shader.words);
    ok = ok && check_start(context, sm_reduce(&output->words, &ours));
    return sm_hand_over(context, ok, output, reduced);
}
