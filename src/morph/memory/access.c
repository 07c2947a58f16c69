#include "morph/memory/access.h"

#include "analysis/availability.h"
#include "analysis/pointers.h"
#include "ir/constants.h"
#include "morph/pick.h"

const char sm_atomic_objection[] =
    "Vulkan forbids atomics on private memory, and Invocation scope with semantics on the rest";

const char *sm_why_not_pointer_at(sm_module *m, sm_id pointer, const sm_inst *point)
{
    uint32_t op = sm_op_of(m, pointer);
    if (!point || !sm_can_insert_before(m, point))
        return "nothing can be inserted there";
    if (!sm_is_pointer(m, pointer) || op == SpvOpConstantNull || op == SpvOpUndef)
        return "the pointer is none, or is null or undefined";
    return sm_is_available_before(m, pointer, point) ? NULL : "the pointer is not available there";
}

static uint32_t semantics_for(uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassWorkgroup:
        return SpvMemorySemanticsWorkgroupMemoryMask;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return SpvMemorySemanticsUniformMemoryMask;
    case SpvStorageClassCrossWorkgroup:
        return SpvMemorySemanticsCrossWorkgroupMemoryMask;
    case SpvStorageClassAtomicCounter:
        return SpvMemorySemanticsAtomicCounterMemoryMask;
    case SpvStorageClassImage:
        return SpvMemorySemanticsImageMemoryMask;
    default:
        return SpvMemorySemanticsMaskNone;
    }
}

static bool is_int32_constant(const sm_module *m, sm_id id, uint32_t wanted)
{
    uint32_t value;
    return sm_int_constant_value(m, id, &value) && value == wanted &&
           sm_is_int32_type(m, sm_type_of(m, id));
}

const char *sm_why_not_atomic(const sm_module *m, sm_id pointer, sm_id scope, sm_id semantics)
{
    if (!is_int32_constant(m, scope, SpvScopeInvocation))
        return "the scope is not the constant Invocation";
    return is_int32_constant(m, semantics,
                             semantics_for(sm_storage_class(m, sm_type_of(m, pointer))))
               ? NULL
               : "the semantics do not suit the storage class";
}

bool sm_needs_its_memory_operands(const sm_module *m, const sm_inst *access)
{
    /* A copy may have two masks. One with parameters ends the loop before they are reached. */
    for (uint32_t i = access->op == SpvOpLoad ? 1 : 2; i < access->arg_count; i++)
        if (sm_arg(m, access, i) & ~(uint32_t)SpvMemoryAccessNontemporalMask)
            return true;
    return false;
}

const char *sm_why_not_read_at(sm_state *s, sm_id pointer, const sm_inst *point)
{
    sm_module *m = &s->module;
    const char *reason = sm_why_not_read(m, pointer, sm_function_of(m, point));
    return reason || sm_deadness_at(&s->facts, m, point) == SM_TRUSTED
               ? reason
               : sm_why_not_really_read(m, pointer);
}

static bool is_pointer(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return sm_op_of(m, value->type) == SpvOpTypePointer;
}

sm_access_site sm_pick_access_site(sm_proposer *p, bool only_harmless)
{
    uint32_t roll = sm_below(p, only_harmless ? 2 : 4);
    const sm_inst *pointer = NULL, *point = roll == 0 ? sm_pick_dead_point(p) : NULL;
    if (point) {
        pointer = sm_pick_available(p, point, SM_SITE_POINTER, is_pointer, 0);
    } else {
        pointer = roll <= 1 ? sm_pick_claimed(p, SM_POINTEE_IRRELEVANT) : NULL;
        if (!pointer && !only_harmless)
            pointer = sm_pick(p, SM_SITE_POINTER);
        point = pointer ? sm_pick_point_for(p, pointer) : NULL;
    }
    return pointer && point ? (sm_access_site){pointer, point} : (sm_access_site){0};
}
