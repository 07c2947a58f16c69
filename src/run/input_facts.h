/* Facts about uniforms as inputs, and inputs as facts. */
#ifndef SM_RUN_INPUT_FACTS_H
#define SM_RUN_INPUT_FACTS_H

#include "facts/uniforms.h"
#include "run/inputs.h"
#include "sequence/message.h"

enum {
    SM_MAX_INPUT_FACTS = 1024,
    SM_MAX_BUFFER_FACTS = 256, /* of one binding, so that a large array leaves room for others */
};

/* Writes the values into the buffers of a prepared launch, whose inputs are `inputs`. The facts
 * must be those of the launch's module. */
void sm_impose_facts(const sm_launch *launch, sm_inputs *inputs, const sm_uniforms *facts);
/* Warns once for each binding whose content contradicts a fact. True if none does. */
bool sm_check_facts(const sm_launch *launch, const sm_uniforms *facts, sm_warnings warnings);

/* A fact for each scalar of a uniform buffer that can have one, for sm_assume_facts or
 * sm_record_facts. A binding that two variables share gives none. */
Sm__FactSequence *sm_facts_of_inputs(sm_arena *arena, const sm_launch *launch);

#endif
