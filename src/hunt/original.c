#include "hunt/original.h"

#include <string.h>

#include "sequence/facts_file.h"
#include "shader/run_facts.h"

enum {
    MOST_DRAWS = 4,
    /* Every variant's output is interpreted, so a shader that runs for long would take over. */
    STEP_LIMIT = 20 * 1000 * 1000,
};

static bool might_do_better(const sm_baseline *run)
{
    return run->interpretation.conclusion == SM_UNDEFINED_BEHAVIOUR ||
           run->interpretation.conclusion == SM_OUT_OF_STEPS;
}

bool sm_run_original(sm_original *original, const sm_inputs *inputs, uint64_t seed)
{
    sm_baseline *run = &original->baseline;
    sm_baseline_free(run);
    *run = (sm_baseline){.inputs.seed = (uint32_t)seed, .step_limit = inputs ? 0 : STEP_LIMIT};
    if (inputs)
        sm_inputs_copy(&run->inputs, inputs);
    return sm_take_baseline(run, original->shader, &(sm_error){0});
}

void sm_study_original(sm_original *original, uint64_t seed)
{
    sm_shader *shader = original->shader;
    for (uint32_t draw = 0; !draw || (draw < MOST_DRAWS && might_do_better(&original->baseline));
         draw++)
        if (!sm_run_original(original, NULL, seed + draw))
            return;
    const Sm__FactSequence *facts =
        sm_facts_of_run(&shader->arena, &original->baseline, &shader->state.facts);
    sm_assume_facts(&shader->state.facts, &shader->state.module, facts, shader->name,
                    (sm_warnings){0});
    sm_record_facts(&original->facts, facts);
}

bool sm_load_trivial_shader(sm_shader *shader, sm_error *error)
{
    static const char text[] =
        "; Version: 1.0\n"
        "OpCapability Shader OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1\n"
        "%2 = OpTypeVoid %3 = OpTypeFunction %2\n"
        "%1 = OpFunction %2 None %3 %4 = OpLabel OpReturn OpFunctionEnd\n";
    sm_bytes bytes = {0};
    sm_vector_append(&bytes, text, strlen(text));
    bool ok = shader->name || (sm_shader_read(shader, "empty.spvasm", &bytes, error) &&
                               sm_shader_validate(shader, (sm_environment){0}, error));
    sm_vector_free(&bytes);
    return ok;
}

void sm_original_free(sm_original *original)
{
    sm_baseline_free(&original->baseline);
    sm_vector_free(&original->facts.bytes);
}
