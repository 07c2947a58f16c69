/* From Uniform variables of a BufferBlock, which SPIR-V 1.4 lacks, to the StorageBuffer class. */
#ifndef SM_MORPH_MODERN_STORAGE_BUFFERS_H
#define SM_MORPH_MODERN_STORAGE_BUFFERS_H

#include "ir/build.h"

/* Why not, or NULL. `ids` gains the most that the conversion takes. */
const char *sm_why_not_convert_buffers(sm_module *m, uint32_t *ids);
void sm_convert_buffers(sm_builder *b);

#endif
