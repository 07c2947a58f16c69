#include "morph/data/moves.h"

typedef struct {
    uint32_t indices[SM_MOST_LEVELS], depth;
} path;

uint32_t sm_part_count(sm_nesting nesting, uint32_t depth)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < depth; i++)
        count *= nesting.levels[i]->count;
    return count;
}

static path path_to(sm_nesting nesting, uint32_t depth, uint32_t part)
{
    path result = {.depth = depth};
    for (uint32_t i = depth; i--; part /= nesting.levels[i]->count)
        result.indices[i] = part % nesting.levels[i]->count;
    return result;
}

static sm_id holder_of(sm_mover *mover, uint32_t holder)
{
    sm_id *id = &mover->holders[holder], whole = mover->types.at[0];
    if (*id)
        return *id;
    if (!mover->starts_undefined || !sm_is_variable_holder(holder))
        *id = sm_declare_once(&mover->b, mover->starts_undefined ? SpvOpUndef : SpvOpConstantNull,
                              whole, SM_NO_OPERANDS);
    if (sm_is_variable_holder(holder))
        *id = sm_new_carrier(
            &mover->b, holder == SM_OTHER_VARIABLE ? mover->storage_class : SpvStorageClassFunction,
            whole, *id);
    return *id;
}

static sm_id pointer_to(sm_mover *mover, uint32_t holder, path to, bool by_levels, bool hides)
{
    sm_builder *b = &mover->b;
    sm_id operands[1 + SM_MOST_LEVELS] = {holder_of(mover, holder)};
    for (uint32_t i = 0, count = 1; i < to.depth; i++) {
        sm_id index = sm_declare_word(b, to.indices[i]);
        if (hides && mover->zero && mover->nesting.levels[i]->type_opcode != SpvOpTypeStruct)
            index = sm_emit(b, SpvOpIAdd, sm_type_of(b->m, index), SM_OPERANDS(index, mover->zero));
        operands[count++] = index;
        if (by_levels || i + 1 == to.depth) {
            operands[0] = sm_emit_chain(b, mover->types.at[i + 1], (sm_operands){operands, count});
            count = 1;
        }
    }
    return operands[0];
}

static sm_id extract(sm_mover *mover, sm_id whole, path to, bool by_levels)
{
    if (!by_levels && to.depth) {
        const uint32_t operands[] = {whole, to.indices[0], to.indices[1], to.indices[2]};
        return sm_emit(&mover->b, SpvOpCompositeExtract, mover->types.at[to.depth],
                       (sm_operands){operands, 1 + to.depth});
    }
    for (uint32_t i = 0; i < to.depth; i++)
        whole = sm_emit_extract(&mover->b, whole, to.indices[i]);
    return whole;
}

/* With `part` at `index`, unless it is 0. */
static sm_id rebuild(sm_mover *mover, sm_id whole, uint32_t depth, uint32_t index, sm_id part)
{
    sm_id parts[SM_MOST_PARTS];
    uint32_t count = mover->nesting.levels[depth]->count;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = part && i == index ? part : sm_emit_extract(&mover->b, whole, i);
    return sm_emit(&mover->b, SpvOpCompositeConstruct, mover->types.at[depth],
                   (sm_operands){parts, count});
}

static sm_id insert(sm_mover *mover, sm_id whole, path to, sm_id part, uint32_t style)
{
    sm_builder *b = &mover->b;
    if (to.depth && !(style & SM_WRITE_BY_LEVELS)) {
        const uint32_t operands[] = {part, whole, to.indices[0], to.indices[1], to.indices[2]};
        return sm_emit(b, SpvOpCompositeInsert, mover->types.at[0],
                       (sm_operands){operands, 2 + to.depth});
    }
    sm_id around[SM_MOST_LEVELS] = {whole};
    for (uint32_t i = 1; i < to.depth; i++)
        around[i] = sm_emit_extract(b, around[i - 1], to.indices[i - 1]);
    for (uint32_t i = to.depth; i--;)
        part = style & SM_REBUILD ? rebuild(mover, around[i], i, to.indices[i], part)
                                  : sm_emit(b, SpvOpCompositeInsert, mover->types.at[i],
                                            SM_OPERANDS(part, around[i], to.indices[i]));
    return part;
}

static sm_id source_pointer(sm_mover *mover, const Sm__PartMove *move)
{
    return pointer_to(mover, move->from_holder,
                      path_to(mover->nesting, move->depth, move->from_part),
                      move->style & SM_READ_BY_LEVELS, move->style & SM_HIDE_INDICES);
}

static sm_id target_pointer(sm_mover *mover, const Sm__PartMove *move)
{
    return pointer_to(mover, move->to_holder, path_to(mover->nesting, move->depth, move->to_part),
                      move->style & SM_WRITE_BY_LEVELS, move->style & SM_HIDE_INDICES);
}

static sm_id read_part(sm_mover *mover, const Sm__PartMove *move)
{
    if (move->from_holder == SM_A_DECOY)
        return sm_declare_decoy(&mover->b, mover->types.at[move->depth]);
    sm_id whole = holder_of(mover, move->from_holder);
    if (move->from_holder == SM_THE_OPERAND)
        return whole;
    if (sm_is_variable_holder(move->from_holder)) {
        if (!(move->style & SM_LOAD_WHOLE))
            return sm_emit_load(&mover->b, source_pointer(mover, move));
        whole = sm_emit_load(&mover->b, whole);
    }
    return extract(mover, whole, path_to(mover->nesting, move->depth, move->from_part),
                   move->style & SM_READ_BY_LEVELS);
}

static void write_part(sm_mover *mover, const Sm__PartMove *move, sm_id part)
{
    path to = path_to(mover->nesting, move->depth, move->to_part);
    if (move->to_holder == SM_THE_OPERAND || (!to.depth && move->to_holder < SM_LOCAL_VARIABLE)) {
        mover->holders[move->to_holder] = part;
        return;
    }
    sm_id holder = holder_of(mover, move->to_holder);
    if (!sm_is_variable_holder(move->to_holder))
        mover->holders[move->to_holder] = insert(mover, holder, to, part, move->style);
    else if (to.depth && move->style & SM_STORE_WHOLE)
        sm_emit_store(&mover->b, holder,
                      insert(mover, sm_emit_load(&mover->b, holder), to, part, move->style));
    else
        sm_emit_store(&mover->b, target_pointer(mover, move), part);
}

uint32_t sm_ids_of_move(const Sm__PartMove *move)
{
    /* A level of a pointer takes up to five, and so does one of an insertion. */
    uint32_t to_read = sm_is_variable_holder(move->from_holder) ? 5 * move->depth + 1
                                                                : move->depth + SM_IDS_OF_DECOY;
    return to_read + 5 * move->depth + 1 + (move->style & SM_REBUILD ? SM_MOST_PARTS + 1 : 0);
}

void sm_emit_move(sm_mover *mover, const Sm__PartMove *move)
{
    if (move->style & SM_COPY_MEMORY && sm_is_variable_holder(move->from_holder) &&
        sm_is_variable_holder(move->to_holder) &&
        (move->from_holder != move->to_holder || move->from_part != move->to_part)) {
        sm_id source = source_pointer(mover, move), target = target_pointer(mover, move);
        sm_emit(&mover->b, SpvOpCopyMemory, 0, SM_OPERANDS(target, source));
        return;
    }
    sm_id part = read_part(mover, move);
    if (move->style & SM_REBUILD && move->depth < mover->nesting.depth)
        part = rebuild(mover, part, move->depth, 0, 0);
    write_part(mover, move, part);
}
