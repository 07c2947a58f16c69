#include "shader/replay_input.h"

#include "sequence/facts_file.h"

void sm_prepare_replay(sm_replay_input *input, const char *name, bool may_be_unsound,
                       sm_warnings warnings)
{
    sm_state *state = &input->shader.state;
    sm_assume_facts(&state->facts, &state->module, &input->sequence.facts, name, warnings);
    state->first_overflow_id = input->first_borrowed_id = input->sequence.whole->first_borrowed_id;
    sm_steps_of(&input->sequence, may_be_unsound, &input->steps);
}

bool sm_check_none_skipped(const sm_steps *steps, uint32_t count, sm_error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!steps->items[i].applied)
            return sm_fail_input(error, "entry %u (%s) would be skipped: %s", i + 1,
                                 sm_kind_name(steps->items[i].entry.kind),
                                 steps->items[i].verdict.reason);
    return true;
}

void sm_record_replayed(const sm_replay_input *input, const sm_steps *steps,
                        sm_recording *recording)
{
    sm_record_steps(steps, recording);
    sm_record_facts(recording, &input->sequence.facts);
    sm_record_first_borrowed_id(recording, input->first_borrowed_id);
}

void sm_replay_input_free(sm_replay_input *input)
{
    sm_shader_free(&input->shader);
    sm_vector_free(&input->steps);
}
