/* Between the module and the ways in which messages name its parts. What is built here lives in
 * the module's scratch arena. */
#ifndef SM_MORPH_DESCRIPTORS_H
#define SM_MORPH_DESCRIPTORS_H

#include "base/map.h"
#include "ir/edit.h"
#include "sequence/message.h"

/* An instruction within a block, or NULL. The descriptor may be NULL. */
sm_inst *sm_resolve(const sm_module *m, const Sm__InstructionDescriptor *descriptor);
Sm__InstructionDescriptor *sm_describe(sm_module *m, const sm_inst *inst);

/* `user` is NULL unless the operand is there and is the id of interest. */
sm_use sm_resolve_use(const sm_module *m, const Sm__IdUseDescriptor *descriptor);
Sm__IdUseDescriptor *sm_describe_use(sm_module *m, const sm_inst *user, uint32_t index);

typedef SM_LIST(Sm__Pair *) sm_pairs;

void sm_add_pair(sm_module *m, sm_pairs *pairs, uint32_t first, uint32_t second);
/* The last pair for a key wins. */
sm_map sm_map_of_pairs(sm_module *m, Sm__Pair *const *pairs, size_t count);

/* Whether the list holds each of 0 to `count` - 1 once, and nothing else. */
bool sm_is_permutation(sm_module *m, sm_operands list, uint32_t count);

#endif
