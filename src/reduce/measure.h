/* How simple a module is. Every step of a reduction lowers this, so each comes to an end. */
#ifndef SM_REDUCE_MEASURE_H
#define SM_REDUCE_MEASURE_H

#include "ir/module.h"

typedef struct {
    uint64_t size;   /* instructions and operands, weighted by what they ask of a reader */
    uint64_t detail; /* lower where operands are defined earlier, and literals are plainer */
} sm_measure;

sm_measure sm_measure_module(sm_module *m);

static inline bool sm_is_simpler(sm_measure a, sm_measure b)
{
    return a.size != b.size ? a.size < b.size : a.detail < b.detail;
}

/* Writes the module with its ids numbered from 1, in the order of their definitions. */
void sm_write_compacted(sm_module *m, sm_words *words);

#endif
