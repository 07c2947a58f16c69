/* Keeps an index in range. */
#ifndef SM_MORPH_MEMORY_CLAMP_H
#define SM_MORPH_MEMORY_CLAMP_H

#include "facts/marks.h"
#include "morph/kind.h"

/* Inserts `index <= last ? index : last` under the two ids, and gives the second. */
static inline sm_id sm_clamp(sm_state *s, sm_place place, sm_id index, sm_id last,
                             const Sm__Pair *ids)
{
    sm_module *m = &s->module;
    const sm_inst *test = sm_insert(m, place, SpvOpULessThanEqual, sm_bool_type(m), ids->first,
                                    SM_OPERANDS(index, last));
    const sm_inst *select = sm_insert(m, place, SpvOpSelect, sm_type_of(m, index), ids->second,
                                      SM_OPERANDS(ids->first, index, last));
    /* A later entry may swap any one use of an irrelevant id, which would undo the clamp. */
    if (sm_irrelevance(&s->facts, m, index) || sm_irrelevance(&s->facts, m, last)) {
        sm_mark_operands(m, test);
        sm_mark_operands(m, select);
    }
    return select->id;
}

#endif
