/* Replaces a value with one of the same type that it was computed from, the nearest first. */
#include "base/map.h"
#include "reduce/define.h"

enum {
    WAYS = 3,
    MOST_VISITED = 24,
};

static sm_id source_of(sm_module *m, const sm_inst *value, uint32_t way)
{
    const sm_inst *queue[MOST_VISITED] = {value};
    sm_map seen = {.arena = &m->scratch};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const sm_inst *user = queue[next];
        for (uint32_t i = 0; i < user->arg_count; i++) {
            const sm_inst *operand =
                sm_arg_is_id(m, user, i) ? sm_def(m, sm_arg(m, user, i)) : NULL;
            if (!operand || !sm_is_plain_local(m, operand) || !sm_map_add(&seen, operand->id))
                continue;
            if (operand->type == value->type && sm_reaches(m, operand->id, value)) {
                if (!way--)
                    return operand->id;
            } else if (count < MOST_VISITED) {
                queue[count++] = operand;
            }
        }
    }
    return 0;
}

static bool is_mere_copy(const sm_module *m, const sm_inst *inst)
{
    return (inst->op == SpvOpCopyObject || sm_is_access_chain(inst->op)) && inst->arg_count == 1 &&
           sm_type_of(m, sm_arg(m, inst, 0)) == inst->type;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    if (!sm_block_of(m, inst) || !sm_is_used(m, inst->id))
        return false;
    if (is_mere_copy(m, inst))
        return way == 0 && (sm_is_plain_local(m, inst) || sm_is_pointer(m, inst->id));
    return sm_is_plain_local(m, inst) && source_of(m, inst, way);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    sm_substitute(m, inst->id,
                  is_mere_copy(m, inst) ? sm_arg(m, inst, 0) : source_of(m, inst, way));
    sm_erase(m, inst);
}

static uint32_t count_ways(const sm_inst *inst)
{
    return inst->type ? WAYS : 1;
}

SM_DEFINE_REDUCTION(bypass_value, count_ways);
