#include "morph/control/loop_depth.h"

#include "analysis/flow.h"

enum {
    PLACES_LOOKED_AT = 24
};

uint32_t sm_loop_depth(sm_state *s, const sm_inst *block, uint32_t limit)
{
    sm_module *m = &s->module;
    struct {
        const sm_inst *block;
        uint32_t loops_below;
    } places[PLACES_LOOKED_AT] = {{block, 0}};
    uint32_t deepest = 0;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        const sm_inst *at = places[done].block, *function = sm_at(m, at->parent);
        uint32_t depth = places[done].loops_below + (sm_loop_merge_of(m, at) != NULL);
        for (const sm_inst *loop = sm_enclosing_loop(m, at); loop && depth < limit;
             loop = sm_enclosing_loop(m, sm_at(m, loop->parent)))
            depth++;
        if (depth >= limit || sm_claim_on(&s->facts, SM_LIVESAFE, function->id))
            return limit;
        deepest = SM_MAX(deepest, depth);
        sm_for_uses(use, m, function->id) {
            if (use.user->op != SpvOpFunctionCall ||
                sm_deadness_at(&s->facts, m, use.user) == SM_TRUSTED)
                continue;
            if (count == PLACES_LOOKED_AT)
                return limit;
            places[count].block = sm_at(m, use.user->parent);
            places[count++].loops_below = depth;
        }
    }
    return deepest;
}
