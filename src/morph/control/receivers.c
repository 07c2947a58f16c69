#include "morph/control/receivers.h"

#include <string.h>

#include "analysis/availability.h"
#include "base/map.h"

/* spirv-fuzz's order is that of a hash set of labels in GNU libstdc++, which has these sizes. A
 * label goes before the others of its bucket, or first of all if there are none. */
static const uint32_t bucket_counts[] = {13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753};

/* Moves the block at `index` to its place among those before it. */
static void settle(sm_inst **blocks, uint32_t index, uint32_t buckets)
{
    sm_inst *block = blocks[index];
    uint32_t place = 0;
    while (blocks[place]->id % buckets != block->id % buckets)
        place++;
    if (place == index)
        place = 0;
    memmove(blocks + place + 1, blocks + place, (index - place) * sizeof(sm_inst *));
    blocks[place] = block;
}

static void put_in_hash_order(sm_inst_list blocks)
{
    for (uint32_t size = 0, i = 0; i < blocks.count; i++) {
        if (i == bucket_counts[size] && size + 1 < SM_COUNT_OF(bucket_counts)) {
            size++;
            for (uint32_t earlier = 0; earlier < i; earlier++)
                settle(blocks.items, earlier, bucket_counts[size]);
        }
        settle(blocks.items, i, bucket_counts[size]);
    }
}

static bool has_operands_at(sm_module *m, const sm_inst *inst, const sm_inst *block)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) &&
            !sm_is_available_before(m, sm_arg(m, inst, i), sm_first(m, block)))
            return false;
    return true;
}

sm_inst_list sm_receivers_of(sm_module *m, const sm_inst *inst)
{
    sm_inst_list receivers = {0};
    sm_map seen = {.arena = &m->scratch};
    sm_for_successors(edge, m, sm_at(m, inst->parent))
        if (has_operands_at(m, inst, edge.block) && sm_map_add(&seen, edge.block->self))
            sm_list_push(&m->scratch, &receivers, edge.block);
    put_in_hash_order(receivers);
    return receivers;
}
