#include "morph/features.h"

#include <string.h>

#include "base/text.h"

enum {
    FEW = 3
};

static const struct {
    const char *name;
    uint8_t chance;
} features_by_bit[SM_FEATURE_COUNT] = {
    {"int8", 12},         {"int16", 15},    {"int64", 20},   {"float64", 10},
    {"subgroups", 15},    {"clusters", 8},  {"demote", 12},  {"terminate", 12},
    {"non-semantic", 10}, {"spirv1.4", 12}, {"spirv1.5", 6}, {"spirv1.6", 8},
};

const char *sm_feature_name(sm_feature feature)
{
    return features_by_bit[__builtin_ctz(feature)].name;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static bool add_named(const char *name, size_t length, uint32_t *features, sm_error *error)
{
    for (uint32_t bit = 0; bit < SM_FEATURE_COUNT; bit++) {
        if (is_word(name, length, features_by_bit[bit].name)) {
            *features |= 1u << bit;
            return true;
        }
    }
    if (is_word(name, length, "all"))
        *features = SM_ALL_FEATURES;
    if (is_word(name, length, "all") || is_word(name, length, "none"))
        return true;
    sm_text names = {0};
    for (uint32_t bit = 0; bit < SM_FEATURE_COUNT; bit++)
        sm_text_format(&names, "%s, ", features_by_bit[bit].name);
    sm_error_set(error, SM_ERROR_USAGE,
                 "--features: no feature is named '%.*s'; there are %sall and none",
                 (int)SM_MIN(length, 80), name, names.items);
    sm_vector_free(&names);
    return false;
}

bool sm_parse_features(const char *list, uint32_t *features, sm_error *error)
{
    *features = 0;
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",");
        if (!add_named(list, length, features, error))
            return false;
        if (!list[length])
            return true;
    }
}

uint32_t sm_draw_features(uint32_t offered, sm_random *random)
{
    /* Some faults need several at once. */
    uint32_t boost = sm_random_chance(random, 10) ? 4 : 1, drawn = 0;
    /* Someone who offers few wants to see them. */
    if (__builtin_popcount(offered) <= FEW)
        boost = 5;
    for (uint32_t bit = 0; bit < SM_FEATURE_COUNT; bit++)
        if (sm_random_chance(random, features_by_bit[bit].chance * boost))
            drawn |= 1u << bit;
    return drawn & offered;
}

uint32_t sm_newest_minor_with(uint32_t features)
{
    for (uint32_t minor = 6; minor >= 4; minor--)
        if (features & (uint32_t)SM_FEATURE_SPIRV_1_4 << (minor - 4))
            return minor;
    return features & (SM_FEATURE_SUBGROUPS | SM_FEATURE_CLUSTERS) ? 3 : 0;
}
