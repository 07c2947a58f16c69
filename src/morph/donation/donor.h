/* A shader whose functions may be copied into others, with what is worked out about it once. It is
 * only read after that, so threads can share it. */
#ifndef SM_MORPH_DONATION_DONOR_H
#define SM_MORPH_DONATION_DONOR_H

#include "morph/kind.h"

enum {
    /* Of one donation, and so also of one function. */
    SM_MOST_DONATED_INSTRUCTIONS = 1200
};

/* What a recipient must allow, for a part of a donor to be copied as it is. */
typedef enum {
    SM_NEEDS_THE_IMPOSSIBLE = 1 << 0,
    SM_NEEDS_INT8 = 1 << 1,
    SM_NEEDS_INT16 = 1 << 2,
    SM_NEEDS_INT64 = 1 << 3,
    SM_NEEDS_FLOAT16 = 1 << 4,
    SM_NEEDS_FLOAT64 = 1 << 5,
    SM_NEEDS_GLSL = 1 << 6,
    SM_NEEDS_SPIRV_1_4 = 1 << 7,
    SM_NEEDS_LOOSE_FLOW = 1 << 8, /* that SPIR-V 1.6 or maximal reconvergence forbids */
    SM_NEEDS_MORE_THAN_WGSL = 1 << 9,
    SM_NEEDS_FRAGMENT = 1 << 10,
    SM_NEEDS_NEVER_TO_RUN = 1 << 11,
} sm_donor_need;

typedef struct {
    uint16_t needs; /* with those of its type, and of its operands' types */
    /* Of a type, as it will be in the recipient: */
    uint16_t length, leaves;
    uint8_t depth;
    bool holds_resized_array;
    /* Of a function: */
    uint16_t size;
} sm_donor_part;

typedef struct {
    const sm_module *module;
    sm_donor_part *parts;   /* by handle */
    sm_inst_list functions; /* those that some recipient could take */
} sm_donor;

/* The module must be valid, and outlive the donor. False if none of its functions can be taken. */
bool sm_survey_donor(sm_donor *donor, sm_state *s, sm_arena *arena);

static inline const sm_donor_part *sm_part_defining(const sm_donor *donor, sm_id id)
{
    return &donor->parts[sm_id_entry(donor->module, id).definition];
}

/* Where a fuzzer gets its donors. A zeroed one has none. */
typedef struct {
    uint32_t count;
    /* NULL for one that has turned out not to suit. Threads may call it at once. */
    const sm_donor *(*get)(void *context, uint32_t index);
    void *context;
} sm_donors;

#endif
