#include "morph/renaming.h"

sm_pairs sm_fresh_ids_for(sm_proposer *p, sm_inst_list results)
{
    sm_pairs pairs = {0};
    for (uint32_t i = 0; i < results.count; i++)
        sm_add_pair(p->module, &pairs, results.items[i]->id, sm_fresh(p));
    return pairs;
}

uint32_t sm_count_unmapped(sm_inst_list results, const sm_map *ids)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < results.count; i++)
        count += !sm_map_get(ids, results.items[i]->id);
    return count;
}

sm_id sm_mapped_or_borrowed(sm_state *s, sm_map *ids, sm_id old)
{
    if (!sm_map_get(ids, old))
        sm_map_put(ids, old, sm_borrow_id(s));
    return sm_map_get(ids, old);
}

void sm_borrow_missing_ids(sm_state *s, sm_inst_list results, sm_map *ids)
{
    for (uint32_t i = 0; i < results.count; i++)
        sm_mapped_or_borrowed(s, ids, results.items[i]->id);
}

sm_id sm_renamed(const sm_map *renames, sm_id id)
{
    sm_id other = id ? sm_map_get(renames, id) : 0;
    return other ? other : id;
}

void sm_rename_operands(sm_module *m, sm_inst *inst, const sm_map *renames)
{
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sm_id renamed = sm_arg_is_id(m, inst, i) ? sm_map_get(renames, sm_arg(m, inst, i)) : 0;
        if (renamed)
            sm_set_arg(m, inst, i, renamed);
    }
}

sm_inst *sm_insert_renamed_copy(sm_module *m, sm_place place, const sm_inst *original,
                                const sm_map *renames)
{
    sm_inst *copy = sm_insert_copy(m, place, original, sm_renamed(renames, original->id));
    sm_rename_operands(m, copy, renames);
    return copy;
}
