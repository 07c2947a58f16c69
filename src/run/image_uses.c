/* Follows an image or a sampler from its variable to the instructions that take it. */
#include "base/map.h"
#include "ir/types.h"
#include "run/interface.h"

static uint32_t use_made_by(uint32_t op)
{
    if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
        op -= SpvOpImageSparseSampleImplicitLod - SpvOpImageSampleImplicitLod;
    /* Samplings come in pairs, and every other pair compares. */
    if (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod)
        return (op - SpvOpImageSampleImplicitLod) & 2 ? SM_USE_COMPARE : SM_USE_SAMPLE;
    switch (op) {
    case SpvOpImageGather:
        return SM_USE_SAMPLE;
    case SpvOpImageDrefGather:
        return SM_USE_COMPARE;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        return SM_USE_READ;
    case SpvOpImageWrite:
        return SM_USE_WRITE;
    case SpvOpImageTexelPointer:
        return SM_USE_ATOMIC;
    default:
        return 0;
    }
}

/* The id under which a use passes on the handle, or a pointer to it; or 0. */
static sm_id passed_to(sm_module *m, sm_use use)
{
    const sm_inst *user = use.user;
    if (user->op == SpvOpStore)
        return sm_arg(m, user, 0);
    if (user->op != SpvOpFunctionCall)
        return user->type && sm_has_trait(m, user->type, SM_TRAIT_OPAQUE | SM_TRAIT_POINTER)
                   ? user->id
                   : 0;
    const sm_inst *callee = sm_def_as(m, sm_arg(m, user, 0), SpvOpFunction);
    const sm_inst *parameter = callee ? sm_first(m, callee) : NULL;
    for (uint32_t skipped = 1; parameter && skipped < use.index; skipped++)
        parameter = sm_next(m, parameter);
    return parameter ? parameter->id : 0;
}

uint32_t sm_image_uses(sm_arena *arena, sm_module *m, const sm_resource *resource)
{
    sm_map seen = {.arena = arena};
    sm_id_list pending = {0};
    uint32_t uses = 0;
    sm_list_push(arena, &pending, resource->variable);
    for (uint32_t i = 0; i < pending.count; i++)
        sm_for_uses(use, m, pending.items[i]) {
            uses |= use_made_by(use.user->op);
            sm_id next = passed_to(m, use);
            bool leaves_sampler = resource->kind == SM_SAMPLER && use.user->op == SpvOpImage;
            if (next && !leaves_sampler && sm_map_add(&seen, next))
                sm_list_push(arena, &pending, next);
        }
    return uses;
}
