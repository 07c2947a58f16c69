/* New variables: locals, and globals such as the Private ones that several kinds make for their
 * own use. Each sm_why_ function gives the reason against, or NULL. */
#ifndef SM_MORPH_MEMORY_VARIABLE_H
#define SM_MORPH_MEMORY_VARIABLE_H

#include "morph/proposer.h"

/* At the start of `function` if the pointer's class is Function, and otherwise at the end of the
 * globals and in every interface that must list it. The initializer may be 0. */
void sm_insert_variable(sm_module *m, sm_id pointer_type, sm_id id, sm_id initializer,
                        const sm_inst *function);

/* A local or private as an entry describes it. It takes the first pointer type that fits. */
typedef struct {
    sm_id id, pointee, initializer;
    uint32_t storage_class;
} sm_variable_plan;

/* Why the entry is inapplicable. It is left to the caller whether the initializer is a constant. */
const char *sm_why_not_add_variable(const sm_module *m, sm_variable_plan variable);

/* Why it is unsound to make the variable and access it in `function`. */
const char *sm_why_not_access_new(sm_module *m, sm_variable_plan variable, const sm_inst *function);

/* Likewise, where what `function` stores there must last until it is loaded. */
const char *sm_why_not_keep_in(sm_state *s, sm_variable_plan variable, const sm_inst *function);

void sm_add_variable(sm_module *m, sm_variable_plan variable, const sm_inst *function);

/* Small enough for sm_supply_zero to give a zero that sm_find_zero finds. */
bool sm_is_small_type(sm_module *m, sm_id type);

/* Chooses a class that suits `function`, and supplies the pointer type and a zero. The id is 0 if
 * the type does not suit a variable. */
sm_variable_plan sm_plan_variable(sm_proposer *p, sm_id pointee, const sm_inst *function);

#endif
