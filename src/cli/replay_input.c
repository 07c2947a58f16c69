/* The files of replaying and shrinking. */
#include "cli/cli.h"

bool sm_load_sequence(sm_invocation *call, const char *path, bool may_be_unsound,
                      sm_replay_input *input)
{
    if (!sm_read_sequence(&call->arena, path, &input->sequence, &call->error))
        return false;
    sm_prepare_replay(input, path, may_be_unsound, call->warnings);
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

bool sm_write_replayed(const sm_replay_input *input, const sm_steps *steps, const sm_words *module,
                       const char *path, sm_error *error)
{
    sm_recording recording = {0};
    sm_record_replayed(input, steps, &recording);
    bool ok = sm_write_outputs(path, module, &recording, error);
    sm_vector_free(&recording.bytes);
    return ok;
}
