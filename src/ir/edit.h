/* The primitives through which a module changes. Each keeps definitions, uses and the index of
 * declarations current, and declares stale the analyses that it may have spoiled. */
#ifndef SM_IR_EDIT_H
#define SM_IR_EDIT_H

#include "ir/module.h"

/* Before `before` among the children of `parent`, or last if that is 0. Instructions inserted at
 * one place in turn come out in that order. */
typedef struct {
    sm_handle parent, before;
} sm_place;

static inline sm_place sm_before(const sm_inst *inst)
{
    return (sm_place){inst->parent, inst->self};
}

static inline sm_place sm_after(const sm_inst *inst)
{
    return (sm_place){inst->parent, inst->next};
}

static inline sm_place sm_start_of(const sm_inst *parent)
{
    return (sm_place){parent->self, parent->first};
}

static inline sm_place sm_end_of(const sm_inst *parent)
{
    return (sm_place){parent->self, 0};
}

static inline sm_place sm_end_of_section(sm_section section)
{
    return (sm_place){section, 0};
}

typedef struct {
    const uint32_t *words;
    uint32_t count;
} sm_operands;

#define SM_OPERANDS(...)                            \
    ((sm_operands){(const uint32_t[]){__VA_ARGS__}, \
                   sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define SM_NO_OPERANDS ((sm_operands){NULL, 0})
#define SM_ARRAY(array) ((sm_operands){array, SM_COUNT_OF(array)})

static inline bool sm_is_among(uint32_t word, sm_operands list)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (list.words[i] == word)
            return true;
    return false;
}

/* `type` and `id` are 0 where the opcode has none. The id must be undefined, and raises the bound.
 */
sm_inst *sm_insert(sm_module *m, sm_place place, uint32_t op, sm_id type, sm_id id,
                   sm_operands operands);
/* For the reader, which has their roles already. */
sm_inst *sm_insert_classified(sm_module *m, sm_place place, uint32_t op, sm_id type, sm_id id,
                              sm_operands operands, const sm_slot *roles);
/* Keeps the original's line and marks, but not its children, names or decorations. */
sm_inst *sm_insert_copy(sm_module *m, sm_place place, const sm_inst *original, sm_id id);
void sm_move(sm_module *m, sm_inst *inst, sm_place place);
/* With its children and markers. Whatever mentions its id is left as it is. */
void sm_remove(sm_module *m, sm_inst *inst);

void sm_set_arg(sm_module *m, sm_inst *inst, uint32_t index, uint32_t word);
void sm_append_args(sm_module *m, sm_inst *inst, sm_operands added);
void sm_remove_operands(sm_module *m, sm_inst *inst, uint32_t first, uint32_t count);
void sm_set_type(sm_module *m, sm_inst *inst, sm_id type);
/* Keeps the place, type, id and line. Not for labels, functions or types of data. */
void sm_rewrite(sm_module *m, sm_inst *inst, uint32_t op, sm_operands operands);
/* Renames the definition alone: uses of the old id stay uses of the old id. */
void sm_set_result_id(sm_module *m, sm_inst *inst, sm_id id);
/* Drops the instruction's line and markers, and moves those of `source` to it if there is one. */
void sm_take_line(sm_module *m, sm_inst *inst, sm_inst *source);
void sm_raise_bound(sm_module *m, sm_id id);

/* Every mention of a value or label, names and decorations included. */
void sm_replace_mentions(sm_module *m, sm_id old, sm_id replacement);

#endif
