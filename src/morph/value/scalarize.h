/* Spells a dot product, transpose, or vector or matrix product out in scalar arithmetic. */
#ifndef SM_MORPH_VALUE_SCALARIZE_H
#define SM_MORPH_VALUE_SCALARIZE_H

#include "ir/edit.h"

/* How many instructions that adds; 0 if `inst` is none of those. */
uint32_t sm_scalarized_size(sm_module *m, sm_inst *inst);

/* Inserts them before `inst`, with these ids in order, and rewrites it to finish their work. */
void sm_scalarize(sm_module *m, sm_inst *inst, const sm_id *ids);

#endif
