// SPIRV-Tools 2023.1 has no C interface to its optimiser.
#include "tools/optimiser.h"

#include <spirv-tools/optimizer.hpp>

bool sm_run_optimiser_pass(const char *environment, const char *flag, const uint32_t *words,
                           size_t count, sm_optimiser_sink sink)
{
    spv_target_env target;
    if (!spvParseTargetEnv(environment, &target))
        return false;
    spvtools::Optimizer optimiser(target);
    optimiser.SetMessageConsumer(
        [sink](spv_message_level_t, const char *, const spv_position_t &, const char *message) {
            sink.take_message(sink.context, message);
        });
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> result;
    if (!optimiser.RegisterPassFromFlag(flag) || !optimiser.Run(words, count, &result, options))
        return false;
    sink.take_module(sink.context, result.data(), result.size());
    return true;
}
