/* What the reductions of types share. */
#ifndef SM_REDUCE_TYPE_RETYPE_H
#define SM_REDUCE_TYPE_RETYPE_H

#include "reduce/define.h"

/* Where a type is found, at any depth, that constrains it. */
typedef enum {
    SM_IN_LAYOUT = 1 << 0,
    SM_IN_INTERFACE = 1 << 1, /* of a stage, or any other memory with rules of its own */
    SM_IN_BUILT_IN = 1 << 2,
    SM_IN_MATRIX = 1 << 3,
    SM_IN_UNKNOWN = 1 << 4, /* an image's type, say */
} sm_setting;

uint32_t sm_settings_of(sm_module *m, sm_id type);

/* Whether each instruction that makes or takes a value of the type, or a pointer to one, either
 * just carries it or is accepted by `also`, which may be NULL. */
bool sm_is_only_carried(sm_module *m, sm_id type,
                        bool (*also)(const sm_module *m, const sm_inst *inst, sm_id type));

#define SM_ANY_INDEX UINT32_MAX

/* An operand of an access chain, extract or insert that selects from some type. */
typedef struct {
    sm_inst *user;
    uint32_t operand;
    uint32_t index; /* or SM_ANY_INDEX */
} sm_selection;

typedef SM_LIST(sm_selection) sm_selections;

/* False if the module selects in ways that this does not follow. */
bool sm_find_selections(sm_module *m, sm_id type, sm_selections *found);
void sm_select_instead(sm_module *m, sm_selection selection, uint32_t index);

/* Whether a composite type may be made shorter. `barred` has settings that forbid it, beyond those
 * that always do. */
bool sm_can_lose_elements(sm_module *m, const sm_inst *type, uint32_t barred);

/* The constants and instructions that build the type from its parts. */
sm_inst_list sm_builders_of(sm_module *m, sm_id type);

/* Removes `old`. Types that then equal others are merged with those. The new type must be declared
 * before all that use the old. */
void sm_replace_type(sm_module *m, sm_inst *old, sm_id type);
/* For a type that has been changed in place. */
void sm_merge_with_twins(sm_module *m, sm_inst *type);

#endif
