/* Lists of a module's instructions by what they are, so that a random one is found at once.
 *
 * Handles are given out in order, so the lists catch up by looking at the newest instructions
 * only. They are never pruned: a pick passes over what has since been removed. */
#ifndef SM_MORPH_SITES_H
#define SM_MORPH_SITES_H

#include "base/random.h"
#include "ir/edit.h"

typedef enum {
    SM_SITE_INSTRUCTION, /* any within a block */
    SM_SITE_BLOCK,
    SM_SITE_FUNCTION,

    /* Values, global ones included. */
    SM_SITE_POINTER,
    SM_SITE_SCALAR,
    SM_SITE_VECTOR,
    SM_SITE_COMPOSITE,

    /* Types that any variable can hold, and small enough to build values of. */
    SM_SITE_TYPE,
    SM_SITE_COMPOSITE_TYPE,
    SM_SITE_COUNT,
} sm_site;

enum {
    SM_MOST_LEAVES = 32,
    SM_MOST_DEPTH = 4,
    SM_CORE_OPCODES = SpvOpPtrDiff + 1,
};

/* A zeroed one is empty. */
typedef struct {
    sm_words lists[SM_SITE_COUNT];
    sm_words by_opcode[SM_CORE_OPCODES + 1]; /* the last holds all of the extensions' */
    sm_handle seen;
} sm_sites;

/* Before use with another module. */
void sm_sites_clear(sm_sites *sites);
void sm_sites_free(sm_sites *sites);

/* NULL if there is none, and now and then if many have been removed. */
sm_inst *sm_random_site(sm_sites *sites, sm_module *m, sm_random *random, sm_site site);

/* Likewise an instruction in a block, or a parameter, that has one of the opcodes and was made with
 * it. */
sm_inst *sm_random_site_with(sm_sites *sites, sm_module *m, sm_random *random, sm_operands opcodes);

/* The list that values of this type go to, or SM_SITE_COUNT. Vectors are also composites. */
sm_site sm_site_of_values(const sm_module *m, sm_id type);

#endif
