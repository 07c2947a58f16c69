/* What replaying and shrinking start from, and what they record. */
#ifndef SM_SHADER_REPLAY_INPUT_H
#define SM_SHADER_REPLAY_INPUT_H

#include "engine/replay.h"
#include "shader/shader.h"

/* A zeroed one may be freed. */
typedef struct {
    sm_shader shader; /* with the facts that the sequence carries, too */
    sm_sequence sequence;
    sm_steps steps;
    sm_id first_borrowed_id; /* for the sequence that is written, or 0 */
} sm_replay_input;

/* Once it has the shader and the sequence, which warnings call `name`. */
void sm_prepare_replay(sm_replay_input *input, const char *name, bool may_be_unsound,
                       sm_warnings warnings);
/* Fails on the first of the first `count` steps that was skipped. */
bool sm_check_none_skipped(const sm_steps *steps, uint32_t count, sm_error *error);
/* `steps`, and the facts that the sequence carried. */
void sm_record_replayed(const sm_replay_input *input, const sm_steps *steps,
                        sm_recording *recording);
void sm_replay_input_free(sm_replay_input *input);

#endif
