/* Leaves a function nothing but a return. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    const sm_inst *entry = inst->op == SpvOpFunction ? sm_entry_block(&s->module, inst) : NULL;
    /* With its only function empty a module could show very little. */
    return entry && (inst->prev || inst->next) &&
           (entry->first != entry->last || sm_next_block(&s->module, entry));
}

static void apply(sm_subject *s, sm_inst *function, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    sm_inst *entry = sm_entry_block(m, function);
    sm_end_with_return(s, entry);
    while (sm_next_block(m, entry))
        sm_erase(m, sm_next_block(m, entry));
    while (entry->first != entry->last)
        sm_erase(m, sm_first(m, entry));
}

SM_DEFINE_REDUCTION(empty_function, NULL);
