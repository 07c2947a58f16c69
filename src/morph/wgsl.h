/* Keeps variants clear of what WGSL cannot express; docs/variants.md has the list. It narrows what
 * is proposed, and has no say in replay. */
#ifndef SM_MORPH_WGSL_H
#define SM_MORPH_WGSL_H

#include "morph/kind.h"

bool sm_wgsl_has_opcode(uint32_t op);
/* False if no entry of the kind would do. */
bool sm_wgsl_has_kind(uint32_t kind);
/* For an entry whose check has passed. */
bool sm_wgsl_has_entry(sm_module *m, sm_entry entry);

/* Whether it is an integer operation whose operands and result are not all of one signedness. */
bool sm_mixes_signedness(const sm_module *m, const sm_inst *inst);

#endif
