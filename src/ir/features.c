#include "ir/features.h"

#include <string.h>

#include "ir/operands.h"

/* Recursion follows the grammar, in which implication has no cycles. */
static bool implies(uint32_t declared, uint32_t wanted)
{
    if (declared == wanted)
        return true;
    for (uint32_t i = 0; i < sm_implications_count && sm_implications[i].capability <= declared;
         i++)
        if (sm_implications[i].capability == declared &&
            implies(sm_implications[i].implied, wanted))
            return true;
    return false;
}

bool sm_has_capability(const sm_module *m, SpvCapability capability)
{
    sm_for_children(inst, m, sm_at(m, SM_CAPABILITIES))
        if (inst->op == SpvOpCapability && implies(sm_arg(m, inst, 0), capability))
            return true;
    return false;
}

bool sm_has_extension(const sm_module *m, const char *name)
{
    sm_for_children(inst, m, sm_at(m, SM_EXTENSIONS))
        if (inst->op == SpvOpExtension && strcmp(sm_string_arg(m, inst, 0), name) == 0)
            return true;
    return false;
}
