#include "morph/data/carrier.h"

#include "analysis/calls.h"
#include "morph/memory/variable.h"

const char *sm_why_not_keep_in_global(sm_state *s, const sm_inst *point)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_function_of(m, point);
    if (sm_callers_of(m, function)->promises_purity)
        return "the function is declared to keep away from global memory";
    /* Such a call may be added anywhere, even between the store and the load of an inlined copy. */
    if (s->facts.claimed[SM_LIVESAFE].count && !sm_is_entry_point(m, function))
        return "a call to a livesafe function might overwrite the variable";
    /* An entry may add several. */
    return sm_has_room_for_global(m) && m->global_variable_count < SM_MAX_GLOBAL_VARIABLES / 2
               ? NULL
               : "there is no room for more globals";
}

const char *sm_why_not_keep_in_class(sm_state *s, uint32_t storage_class, const sm_inst *point)
{
    if (storage_class == SpvStorageClassPrivate)
        return sm_why_not_keep_in_global(s, point);
    return storage_class == SpvStorageClassFunction ? NULL
                                                    : "the class is neither Function nor Private";
}

uint32_t sm_draw_storage_class(sm_proposer *p, const sm_inst *point)
{
    return sm_chance(p, 30) && !sm_why_not_keep_in_global(p->state, point)
               ? SpvStorageClassPrivate
               : SpvStorageClassFunction;
}

sm_id sm_new_carrier(sm_builder *b, uint32_t storage_class, sm_id type, sm_id initializer)
{
    sm_id pointer = sm_declare_pointer_type(b, storage_class, type), id = sm_take_id(b);
    sm_insert_variable(b->m, pointer, id, initializer,
                       sm_function_of(b->m, sm_at(b->m, b->place.parent)));
    return id;
}
