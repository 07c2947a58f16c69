#include "morph/modern/storage_buffers.h"

#include "analysis/pointers.h"
#include "base/map.h"
#include "ir/types.h"

static bool is_old_buffer(const sm_module *m, const sm_inst *global)
{
    return global->op == SpvOpVariable && sm_arg(m, global, 0) == SpvStorageClassUniform &&
           sm_is_writable_buffer(m, global->id);
}

static bool declares_buffer_block(const sm_module *m, const sm_inst *note)
{
    return note->op == SpvOpDecorate && sm_arg(m, note, 1) == SpvDecorationBufferBlock;
}

const char *sm_why_not_convert_buffers(sm_module *m, uint32_t *ids)
{
    sm_map types = {.arena = &m->scratch};
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (!is_old_buffer(m, global))
            continue;
        sm_inst_list pointers = sm_derived_pointers(m, global->id);
        if (!sm_are_plain_pointers(pointers))
            return "a pointer into a BufferBlock is passed on or chosen";
        for (uint32_t i = 0; i < pointers.count; i++) {
            sm_for_uses(use, m, pointers.items[i]->id)
                if (use.user->op == SpvOpFunctionCall || use.user->op == SpvOpReturnValue ||
                    use.user->op == SpvOpPtrAccessChain ||
                    use.user->op == SpvOpCompositeConstruct ||
                    use.user->op == SpvOpCompositeInsert ||
                    (use.user->op == SpvOpStore && use.index))
                    return "a pointer into a BufferBlock is used as a value";
            *ids += sm_map_add(&types, pointers.items[i]->type);
        }
    }
    return NULL;
}

/* Each new pointer type follows the one that it stands in for, and so comes before all its uses. */
static void retype(sm_builder *b, sm_map *types, sm_inst *pointer)
{
    sm_module *m = b->m;
    sm_id type = sm_map_get(types, pointer->type);
    if (!type) {
        type = sm_take_id(b);
        sm_insert(m, sm_after(sm_def(m, pointer->type)), SpvOpTypePointer, 0, type,
                  SM_OPERANDS(SpvStorageClassStorageBuffer, sm_pointee_type(m, pointer->type)));
        sm_map_put(types, pointer->type, type);
    }
    sm_set_type(m, pointer, type);
}

void sm_convert_buffers(sm_builder *b)
{
    sm_module *m = b->m;
    sm_map types = {.arena = &m->scratch};
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (!is_old_buffer(m, global))
            continue;
        sm_inst_list pointers = sm_derived_pointers(m, global->id);
        for (uint32_t i = 0; i < pointers.count; i++)
            retype(b, &types, pointers.items[i]);
        sm_set_arg(m, global, 0, SpvStorageClassStorageBuffer);
    }
    sm_for_children(note, m, sm_at(m, SM_ANNOTATIONS))
        if (declares_buffer_block(m, note))
            sm_set_arg(m, note, 1, SpvDecorationBlock);
}
