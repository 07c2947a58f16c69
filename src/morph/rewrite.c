#include "morph/rewrite.h"

#include "base/map.h"
#include "facts/marks.h"

static sm_map marked_ids(sm_module *m, const sm_inst *inst)
{
    sm_map ids = {.arena = &m->scratch};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_is_marked(m, inst, i) && sm_arg_is_id(m, inst, i) && sm_arg(m, inst, i))
            sm_map_add(&ids, sm_arg(m, inst, i));
    return ids;
}

void sm_rewrite_keeping_marks(sm_module *m, sm_inst *inst, uint32_t op, sm_operands operands)
{
    sm_map marked = marked_ids(m, inst);
    sm_rewrite(m, inst, op, operands);
    for (uint32_t i = 0; marked.count && i < inst->arg_count; i++)
        if (sm_arg(m, inst, i) && sm_map_get(&marked, sm_arg(m, inst, i)))
            sm_mark_use(m, inst, i);
}

void sm_rewrite_as_last_step(sm_module *m, const sm_inst *first, sm_inst *inst, uint32_t op,
                             sm_operands operands)
{
    bool marked = marked_ids(m, inst).count > 0;
    sm_rewrite(m, inst, op, operands);
    for (const sm_inst *step = first; marked && step != sm_next(m, inst); step = sm_next(m, step))
        sm_mark_operands(m, step);
}
