/* A decoded entry point. Shaders do not recurse, so every value, variable and return address has
 * a fixed place among an invocation's cells. */
#ifndef SM_RUN_INTERP_PROGRAM_H
#define SM_RUN_INTERP_PROGRAM_H

#include "run/interp/observations.h"
#include "run/interp/op.h"
#include "run/layout.h"

typedef struct {
    uint32_t first, count;
} sm_range;

typedef SM_LIST(sm_range) sm_ranges;

typedef enum {
    SM_OWN_MEMORY,    /* among the cells of each invocation */
    SM_OUTPUT_MEMORY, /* likewise, and followed by as many cells that name the last store */
    SM_READ_ONLY_MEMORY,
    SM_WORKGROUP_MEMORY,
    SM_BUFFER_MEMORY,
    SM_IMAGE_MEMORY,
    SM_MEMORY_COUNT,
} sm_memory;

typedef struct sm_history sm_history;
typedef struct sm_atomic_history sm_atomic_history;

/* A variable, or one descriptor of it. A pointer is its number << 32 | an offset in its cells, and
 * the handle of an image is its number. Number 0 is no object. */
typedef struct {
    sm_memory memory;
    const sm_inst *variable;
    sm_range range;
    uint32_t runtime_length;
    uint32_t descriptors; /* of the first in an array of buffers: how many objects follow from it */

    /* The rest is for memory that invocations share. An image has four cells for each texel. */
    sm_cell *cells;
    sm_history *histories;      /* one for each cell, if it is writable */
    sm_atomic_history *atomics; /* likewise, from the first atomic on */
    bool doubted;               /* it may have been written anywhere */
    bool starts_doubted;        /* as an earlier run showed that it must */
    bool is_coherent;
    uint32_t reader; /* 1 + the invocation that trusted what it read, or UINT32_MAX for several */
    const sm_resource *resource;
    const sm_bound *bound;
    sm_layout layout;
} sm_object;

typedef struct sm_code_block sm_code_block;
typedef struct sm_doubt sm_doubt;
typedef struct sm_watch sm_watch;

typedef struct {
    const sm_inst *definition;
    uint32_t return_address; /* a cell that holds the index of the call's op */
    sm_range result;
    SM_LIST(sm_code_block *) blocks; /* a construct's come before its merge block */
} sm_code_function;

struct sm_code_block {
    const sm_inst *label;
    sm_code_function *function;
    const sm_code_block *loop; /* the header of the innermost loop around it; not itself */
    uint32_t iteration;        /* of a loop header: the cell that counts */
    sm_range phis, ops;
    const sm_op *start;
    bool *reached;
    uint32_t cost;   /* in steps */
    sm_doubt *doubt; /* made when its branch is first in doubt */
};

/* What the decoder knows of a value, type, label or function. */
typedef struct {
    uint32_t cell; /* of a type: one more than how many it takes */
    bool is_constant;
    union {
        sm_code_block *block;
        sm_code_function *function;
    };
} sm_meaning;

typedef struct {
    sm_module *m;
    const sm_launch *launch;
    sm_arena arena;
    sm_meaning *meanings;     /* by handle */
    SM_VECTOR(sm_cell) cells; /* as an invocation starts; the first is never used */
    SM_VECTOR(sm_op) ops;
    SM_VECTOR(const sm_code_block *) op_blocks; /* parallel to `ops` */
    SM_VECTOR(sm_object) objects;
    SM_LIST(sm_code_function *) functions; /* the entry point's first */
    sm_ranges globals;                     /* the cells that each invocation gets afresh */
    uint64_t bytes;                        /* of all objects that invocations share */
    bool waits;                            /* at barriers, or for derivatives */
    bool chooses_pointers;                 /* so an inexact pointer may lead into another object */
    bool has_vulkan_memory_model;
    bool watches_ranges;
    SM_LIST(sm_watch) watches;
    const char *refusal; /* why it cannot be run at all */
} sm_program;

/* Decodes all that the entry point reaches. What is not modelled becomes an op that says so. */
void sm_decode_program(sm_program *p, const sm_launch *launch, bool watches_ranges);
void sm_program_free(sm_program *p);
/* After a run. */
void sm_list_watched(const sm_program *p, sm_observations *seen);

static inline sm_meaning *sm_meaning_of(const sm_program *p, sm_id id)
{
    return &p->meanings[sm_id_entry(p->m, id).definition];
}

static inline uint64_t sm_pointer_to(uint32_t object, uint32_t offset)
{
    return (uint64_t)object << 32 | offset;
}

static inline sm_cell sm_exact(uint64_t bits)
{
    return (sm_cell){.bits = bits};
}

static inline sm_cell sm_undefined(sm_handle origin)
{
    return (sm_cell){.origin = origin, .certainty = SM_UNDEFINED};
}

/* SubgroupLocalInvocationId is unknown, but has a tag that only copies keep. */
static inline sm_cell sm_own_subgroup_id(uint32_t invocation)
{
    return (sm_cell){.origin = invocation + 1, .certainty = SM_UNKNOWN};
}

static inline bool sm_is_own_subgroup_id(const sm_cell *cell, uint32_t invocation)
{
    return cell->certainty == SM_UNKNOWN && cell->origin == invocation + 1 && !cell->bits;
}

static inline void sm_make_unknown(sm_cell *cells, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        cells[i] = (sm_cell){.bits = cells[i].bits, .certainty = SM_UNKNOWN};
}

/* Makes the cells no surer than `source`, a Boolean, index or handle that chose them. */
static inline void sm_depend_on(sm_cell *cells, uint32_t count, const sm_cell *source)
{
    if (source->certainty == SM_UNDEFINED)
        for (uint32_t i = 0; i < count; i++)
            cells[i] = (sm_cell){
                .bits = cells[i].bits, .origin = source->origin, .certainty = SM_UNDEFINED};
    else if (source->certainty != SM_EXACT)
        sm_make_unknown(cells, count);
}

#endif
