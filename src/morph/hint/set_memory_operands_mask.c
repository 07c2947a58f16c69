#include "morph/define.h"

typedef Sm__SetMemoryOperandsMask entry;

enum {
    VOLATILE = SpvMemoryAccessVolatileMask,
    ALIGNED = SpvMemoryAccessAlignedMask,
    NONTEMPORAL = SpvMemoryAccessNontemporalMask,
    AVAILABLE = SpvMemoryAccessMakePointerAvailableMask,
    VISIBLE = SpvMemoryAccessMakePointerVisibleMask,
    NON_PRIVATE = SpvMemoryAccessNonPrivatePointerMask,
};

static bool has_second_pointer(const sm_module *m, const sm_inst *access)
{
    return access->op >= SpvOpCopyMemory && sm_minor_version(m) >= 4;
}

/* Where spirv-fuzz looks for a mask, which may be past the end. It takes a scope to be two words.
 */
static uint32_t position_of(const sm_module *m, const sm_inst *access, uint32_t index)
{
    uint32_t first = access->op == SpvOpLoad ? 1 : access->op == SpvOpCopyMemorySized ? 3 : 2;
    uint32_t mask = sm_arg(m, access, first);
    if (index == 0)
        return first;
    return first + 1 + (mask & ALIGNED ? 1 : 0) + (mask & AVAILABLE ? 2 : 0) +
           (mask & VISIBLE ? 2 : 0);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *access = sm_resolve(m, t->memory_access_instruction);
    uint32_t index = t->memory_operands_mask_index, mask = t->memory_operands_mask;
    SM_NEED(access && access->op >= SpvOpLoad && access->op <= SpvOpCopyMemorySized,
            "the instruction is no load, store or copy");
    SM_NEED(index == 0 || (index == 1 && has_second_pointer(m, access)),
            "only a copy has a second mask, from SPIR-V 1.4");
    uint32_t position = position_of(m, access, index), old = sm_arg(m, access, position);
    SM_NEED(!((old ^ mask) & ~(uint32_t)(VOLATILE | NONTEMPORAL)) && !(old & ~mask & VOLATILE),
            "only Nontemporal may change, and Volatile be added");
    SM_NEED(mask < SM_MAX_BOUND || index == 0, "an id would pass SPIR-V's limit");

    uint32_t first = index == 1 ? sm_arg(m, access, position_of(m, access, 0)) : 0;
    SM_UNSOUND_IF(first & ~(uint32_t)(VOLATILE | ALIGNED | NONTEMPORAL | NON_PRIVATE),
                  "the second mask is sought in the wrong place");
    SM_UNSOUND_IF(position >= access->arg_count && first & ~(mask | NONTEMPORAL),
                  "the source would lose what the lone mask said of it");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *access = sm_resolve(m, t->memory_access_instruction);
    uint32_t position = position_of(m, access, t->memory_operands_mask_index);
    if (position < access->arg_count)
        sm_set_arg(m, access, position, t->memory_operands_mask);
    else if (t->memory_operands_mask_index == 1 && access->arg_count == position_of(m, access, 0))
        sm_append_args(m, access, SM_OPERANDS(SpvMemoryAccessMaskNone, t->memory_operands_mask));
    else
        sm_append_args(m, access, SM_OPERANDS(t->memory_operands_mask));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *access = SM_PICK_OP(p, SpvOpLoad, SpvOpStore, SpvOpCopyMemory);
    if (!access)
        return;
    uint32_t index = has_second_pointer(m, access) ? sm_below(p, 2) : 0;
    uint32_t old = sm_arg(m, access, position_of(m, access, index));
    /* Volatile keeps optimisations away from the variable, so it is the rarer change. */
    uint32_t mask = sm_chance(p, 40) ? old | VOLATILE : old;
    if (mask == old || sm_chance(p, 50))
        mask ^= NONTEMPORAL;
    SM_TRY(p, set_memory_operands_mask, .memory_access_instruction = sm_describe(m, access),
           .memory_operands_mask = mask, .memory_operands_mask_index = index);
}

SM_DEFINE_KIND(set_memory_operands_mask,
               .summary = "Makes a memory access volatile, or flips its Nontemporal hint");
