/* Shifts a hunt's weight towards the shaders and kinds that have led to new signatures, and away
 * from those that repeat a known one: a fault that most variants meet hides all that lie behind it.
 */
#ifndef SM_HUNT_LEARNING_H
#define SM_HUNT_LEARNING_H

#include "base/random.h"
#include "engine/replay.h"

typedef struct {
    double news, repeats;
    uint64_t variants; /* of a shader */
} sm_merit;

/* Set the shaders, zeroed, and their count. */
typedef struct {
    sm_merit *shaders;
    uint32_t shader_count;
    sm_merit kinds[SM_KIND_COUNT];
} sm_learning;

/* The kinds of a shrunk sequence, by row. */
typedef struct {
    bool has[SM_KIND_COUNT];
    uint32_t count;
} sm_kind_set;

sm_kind_set sm_kinds_among(const sm_steps *steps);

void sm_learn_of_shader(sm_learning *learning, uint32_t shader, bool is_new);
void sm_learn_of_kinds(sm_learning *learning, const sm_kind_set *needed, bool is_new);

/* Counts the variant too. */
uint32_t sm_draw_shader(sm_learning *learning, sm_random *random);
/* As sm_fuzz_options has them. */
void sm_draw_kind_weights(const sm_learning *learning, sm_random *random, bool has_own_kinds,
                          uint8_t *weights);

#endif
