#include "hunt/learning.h"

/* Nothing is ever given up, since one kind may lead to several faults. */
static const double least_weight = 0.08, most_weight = 2, gain_of_news = 0.4;
/* A kind's weight is halved by this many repeats; a shader's, by this many for each variant. */
static const double halving_repeats = 6, halving_rate = 0.3;

sm_kind_set sm_kinds_among(const sm_steps *steps)
{
    sm_kind_set set = {0};
    for (uint32_t i = 0; i < steps->count; i++) {
        const sm_kind *kind = sm_kind_numbered(steps->items[i].entry.kind);
        /* One that is only ever supplied to others is there whatever its weight. */
        if (kind && kind->most_chance && !set.has[kind - sm_kinds]) {
            set.has[kind - sm_kinds] = true;
            set.count++;
        }
    }
    return set;
}

static void credit(sm_merit *merit, double share, bool is_new)
{
    *(is_new ? &merit->news : &merit->repeats) += share;
}

void sm_learn_of_shader(sm_learning *learning, uint32_t shader, bool is_new)
{
    credit(&learning->shaders[shader], 1, is_new);
}

void sm_learn_of_kinds(sm_learning *learning, const sm_kind_set *needed, bool is_new)
{
    for (uint32_t row = 0; row < SM_KIND_COUNT; row++)
        if (needed->has[row])
            credit(&learning->kinds[row], 1.0 / needed->count, is_new);
}

static double weight_of(const sm_merit *merit, double halving)
{
    double weight = (1 + gain_of_news * merit->news) / (1 + merit->repeats / halving);
    return SM_MIN(SM_MAX(weight, least_weight), most_weight);
}

uint32_t sm_draw_shader(sm_learning *learning, sm_random *random)
{
    const double first_variants = 8;
    for (;;) {
        uint32_t shader = sm_random_below(random, learning->shader_count);
        sm_merit *merit = &learning->shaders[shader];
        double weight = weight_of(merit, halving_rate * (first_variants + (double)merit->variants));
        if (sm_random_chance(random, (uint32_t)(100 * weight / most_weight))) {
            merit->variants++;
            return shader;
        }
    }
}

/* Compilers have been hardened against spirv-fuzz's kinds, so many variants have few of those. */
void sm_draw_kind_weights(const sm_learning *learning, sm_random *random, bool has_own_kinds,
                          uint8_t *weights)
{
    static const uint8_t of_classic[] = {100, 100, 40, 15, 4}, of_own[] = {100, 100, 40};
    uint8_t classic =
        of_classic[sm_random_below(random, has_own_kinds ? SM_COUNT_OF(of_classic) : 1)];
    uint8_t own = of_own[sm_random_below(random, SM_COUNT_OF(of_own))];
    for (uint32_t row = 0; row < SM_KIND_COUNT; row++) {
        double usual = sm_kinds[row].number < SM_FIRST_OWN_KIND ? classic : own;
        weights[row] =
            (uint8_t)SM_MAX(usual * weight_of(&learning->kinds[row], halving_repeats), 1);
    }
}
