/* Finds types, constants and global undefs by their content, through a hash index. */
#ifndef SM_IR_DECLARATIONS_H
#define SM_IR_DECLARATIONS_H

#include "ir/edit.h"

typedef struct {
    uint32_t op;
    sm_id type;
    sm_operands operands;
} sm_declaration;

/* The next declaration after `previous` (or NULL, to start) with exactly this content. They come
 * in no particular order. */
sm_inst *sm_next_declaration(const sm_module *m, const sm_declaration *wanted,
                             const sm_inst *previous);

#define sm_for_declarations(inst, m, wanted)                         \
    for (sm_inst *inst = sm_next_declaration(m, wanted, NULL); inst; \
         inst = sm_next_declaration(m, wanted, inst))

/* The earliest with this content, or 0. */
sm_id sm_first_declared(const sm_module *m, sm_declaration wanted);
/* The latest with this content that has no decoration, or 0. */
sm_id sm_last_undecorated(const sm_module *m, sm_declaration wanted);

/* For edit.c. */
static inline bool sm_is_indexed(const sm_inst *inst)
{
    return inst->parent == SM_GLOBALS && inst->id && inst->op != SpvOpVariable &&
           inst->op != SpvOpExtInst;
}

void sm_index_declaration(sm_module *m, sm_inst *inst);
void sm_unindex_declaration(sm_module *m, const sm_inst *inst);

#endif
