/* What replaying and shrinking start from, and what they write. */
#include "cli/cli.h"
#include "sequence/facts_file.h"

bool sm_load_sequence(sm_invocation *call, const char *path, bool may_be_unsound,
                      sm_replay_input *input)
{
    sm_state *state = &input->shader.state;
    if (!sm_read_sequence(&call->arena, path, &input->sequence, &call->error))
        return false;
    sm_assume_facts(&state->facts, &state->module, &input->sequence.facts, path, call->warnings);
    state->first_overflow_id = input->first_borrowed_id = input->sequence.whole->first_borrowed_id;
    sm_steps_of(&input->sequence, may_be_unsound, &input->steps);
    return true;
}

bool sm_load_replay_input(sm_invocation *call, bool may_be_unsound, sm_replay_input *input)
{
    return sm_shader_load(&input->shader, call->operands.items[0], sm_load_options_of(call),
                          &call->error) &&
           sm_load_sequence(call, call->operands.items[1], may_be_unsound, input);
}

uint32_t sm_entries_in_range(int64_t range, uint32_t count)
{
    if (range > 0)
        return (uint32_t)SM_MIN(range, count);
    return (uint32_t)SM_MAX(count + range, 0);
}

void sm_record_replayed(const sm_replay_input *input, const sm_steps *steps,
                        sm_recording *recording)
{
    sm_record_steps(steps, recording);
    sm_record_facts(recording, &input->sequence.facts);
    sm_record_first_borrowed_id(recording, input->first_borrowed_id);
}

bool sm_write_replayed(const sm_replay_input *input, const sm_steps *steps, const sm_words *module,
                       const char *path, sm_error *error)
{
    sm_recording recording = {0};
    sm_record_replayed(input, steps, &recording);
    bool ok = sm_write_outputs(path, module, &recording, error);
    sm_vector_free(&recording.bytes);
    return ok;
}

void sm_replay_input_free(sm_replay_input *input)
{
    sm_shader_free(&input->shader);
    sm_vector_free(&input->steps);
}
