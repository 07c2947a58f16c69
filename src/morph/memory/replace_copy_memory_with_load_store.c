#include "facts/marks.h"
#include "morph/define.h"
#include "morph/memory/access.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceCopyMemoryWithLoadStore entry;

static sm_id pointee_of(const sm_module *m, const sm_inst *copy, uint32_t index)
{
    return sm_pointee_of(m, sm_arg(m, copy, index));
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *copy = sm_resolve(m, t->copy_memory_instruction_descriptor);
    SM_NEED(copy && copy->op == SpvOpCopyMemory && pointee_of(m, copy, 0),
            "there is no such OpCopyMemory of typed pointers");

    SM_UNSOUND_IF(sm_needs_its_memory_operands(m, copy), "its memory operands would be lost");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, pointee_of(m, copy, 0)));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *copy = sm_resolve(m, t->copy_memory_instruction_descriptor);
    const sm_inst *load = sm_insert(m, sm_before(copy), SpvOpLoad, pointee_of(m, copy, 0),
                                    t->fresh_id, SM_OPERANDS(sm_arg(m, copy, 1)));
    const sm_inst *store =
        sm_insert(m, sm_before(copy), SpvOpStore, 0, 0, SM_OPERANDS(sm_arg(m, copy, 0), load->id));
    if (sm_is_marked(m, copy, 1)) {
        sm_mark_operands(m, load);
        sm_mark_operands(m, store);
    }
    sm_remove(m, copy);
}

static void propose(sm_proposer *p)
{
    const sm_inst *copy = SM_PICK_OP(p, SpvOpCopyMemory);
    if (copy)
        SM_TRY(p, replace_copy_memory_with_load_store, .fresh_id = sm_fresh(p),
               .copy_memory_instruction_descriptor = sm_describe(p->module, copy));
}

SM_DEFINE_KIND(replace_copy_memory_with_load_store,
               .summary = "Turns an OpCopyMemory into a load and a store",
               .fresh = {SM_FRESH(fresh_id)}, .next = {SM_KIND_move_instruction_down});
