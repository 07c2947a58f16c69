/* What running an instruction involves besides computing its result. */
#ifndef SM_ANALYSIS_EFFECTS_H
#define SM_ANALYSIS_EFFECTS_H

#include "ir/module.h"

typedef enum {
    SM_EFFECT_MEMORY = 1 << 0,
    SM_EFFECT_CALL = 1 << 1,
    SM_EFFECT_CONVERGENT = 1 << 2, /* depends on which invocations run it together */
    SM_EFFECT_FRAGMENT_ONLY = 1 << 3,
    SM_EFFECT_SPECIAL = 1 << 4, /* has rules of its own about stages and operands */
    SM_EFFECT_UNMODELLED = 1 << 5,

    SM_EVERY_EFFECT = (1 << 6) - 1,
} sm_effect;

/* An instruction that we have no model of has every effect: it must not be moved to another
 * function, copied, or given new operands. */
uint32_t sm_effects_of(const sm_module *m, const sm_inst *inst);

uint32_t sm_effects_of_block(const sm_module *m, const sm_inst *block);

/* Likewise, with those of all that the blocks call. */
uint32_t sm_effects_with_callees(sm_module *m, sm_inst_list blocks);

/* spirv-fuzz's opcodes without side effects. Some of them may trap: see morph/hazards.h. */
bool sm_is_pure_op(uint32_t op);

#endif
