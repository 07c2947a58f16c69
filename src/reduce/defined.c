#include "reduce/defined.h"

#include "ir/binary.h"
#include "run/explain.h"

enum {
    /* Many candidates loop for ever, and each costs the whole limit. */
    STEP_FACTOR = 2,
    SPARE_STEPS = 100000,
};

bool sm_demand_definedness(sm_definedness *definedness, const sm_launch *launch, sm_error *error)
{
    sm_result result = {0};
    sm_interpretation run = sm_interpret(launch, SM_DEFAULT_STEP_LIMIT, &result);
    sm_tally tally = sm_tally_result(&result);
    sm_result_free(&result);
    if (run.conclusion != SM_FINISHED) {
        sm_text why = {0};
        sm_explain_interpretation(&run, launch, &why);
        sm_error_set(error, SM_ERROR_INPUT, "%.*s", (int)why.count - 1, why.items);
        sm_vector_free(&why);
        return false;
    }
    *definedness = (sm_definedness){launch->inputs, launch->interface.name,
                                    STEP_FACTOR * run.steps + SPARE_STEPS, tally.not_judged};
    return tally.exact + tally.approximate ||
           sm_fail_input(error, "it writes nothing that the interpreter can judge");
}

bool sm_is_defined(const sm_definedness *definedness, const sm_words *module, sm_observations *seen)
{
    sm_module m = {0};
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_result result = {0};
    sm_error ignored;
    sm_inputs_copy(&inputs, definedness->inputs);
    bool finished =
        sm_module_read(&m, module, &ignored) &&
        sm_prepare_launch(&launch, &m, definedness->entry_point, &inputs, &ignored) &&
        sm_observe(&launch, definedness->step_limit, &result, seen).conclusion == SM_FINISHED;
    sm_tally tally = sm_tally_result(&result);
    sm_result_free(&result);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    sm_module_free(&m);
    return finished && tally.exact + tally.approximate &&
           tally.not_judged <= definedness->most_not_judged;
}
