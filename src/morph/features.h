/* What a variant may need of a device beyond what its input does. Only proposers ask: a sequence
 * replays whatever it needs. */
#ifndef SM_MORPH_FEATURES_H
#define SM_MORPH_FEATURES_H

#include "base/error.h"
#include "base/random.h"

/* The public header has the same bits. */
typedef enum {
    SM_FEATURE_INT8 = 1 << 0,
    SM_FEATURE_INT16 = 1 << 1,
    SM_FEATURE_INT64 = 1 << 2,
    SM_FEATURE_FLOAT64 = 1 << 3,
    SM_FEATURE_SUBGROUPS = 1 << 4, /* and SPIR-V 1.3, which they need */
    SM_FEATURE_CLUSTERS = 1 << 5,  /* likewise */
    SM_FEATURE_DEMOTE = 1 << 6,
    SM_FEATURE_TERMINATE = 1 << 7,
    SM_FEATURE_NON_SEMANTIC = 1 << 8,
    /* Each allows the versions before it too. */
    SM_FEATURE_SPIRV_1_4 = 1 << 9,
    SM_FEATURE_SPIRV_1_5 = 1 << 10,
    SM_FEATURE_SPIRV_1_6 = 1 << 11,

    SM_FEATURE_COUNT = 12,
    SM_ALL_FEATURES = (1 << SM_FEATURE_COUNT) - 1,
} sm_feature;

const char *sm_feature_name(sm_feature feature);

/* Names with commas between them, "all" or "none". */
bool sm_parse_features(const char *list, uint32_t *features, sm_error *error);

/* A subset for one variant. It is mostly small, since a compiler may give up some of its passes on
 * a module that has a feature. */
uint32_t sm_draw_features(uint32_t offered, sm_random *random);

/* The latest minor version that they let a module be raised to, or 0. */
uint32_t sm_newest_minor_with(uint32_t features);

#endif
