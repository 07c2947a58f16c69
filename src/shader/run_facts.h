/* What a run shows to be true of a shader, for those inputs. */
#ifndef SM_SHADER_RUN_FACTS_H
#define SM_SHADER_RUN_FACTS_H

#include "shader/baseline.h"

/* The values of the uniforms, the blocks that no invocation can reach, and the ranges of words.
 * `known` are the facts that the shader has already. */
Sm__FactSequence *sm_facts_of_run(sm_arena *arena, const sm_baseline *baseline,
                                  const sm_facts *known);

#endif
