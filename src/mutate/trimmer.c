/* Each offer costs a run of the target, and most are turned down. So the first round takes all that
 * each major reduction can do at once, and later ones only halves, quarters and eighths. */
#include "mutate/trimmer.h"

#include "ir/binary.h"
#include "reduce/prune.h"

enum {
    MOST_OFFERS = 128,
    ROUNDS = 4,
};

static bool build_offer(sm_trimmer *t)
{
    const sm_reduction *reduction = &sm_reductions[t->row];
    if (reduction->traits & (SM_ON_TRIAL | SM_MINOR))
        return false;
    sm_find_opportunities(&t->best, reduction, NULL, &t->opportunities);
    uint64_t count = t->opportunities.count;
    /* An earlier round has tried each of them on its own. */
    if (!count || 2 * count <= 1u << t->round)
        return false;
    t->chosen.count = 0;
    for (uint64_t i = count * t->share >> t->round; i < count * (t->share + 1) >> t->round; i++)
        sm_vector_push(&t->chosen, (uint32_t)i);
    if (!t->chosen.count)
        return false;
    sm_module_copy(&t->candidate.module, &t->best.module);
    sm_take_opportunities(&t->candidate, reduction, &t->opportunities, &t->chosen);
    sm_prune(&t->candidate.module, &t->idle, SM_PRUNE_ALL);
    sm_module_write(&t->candidate.module, &t->offer);
    return t->offer.count < t->best_size;
}

static void advance(sm_trimmer *t)
{
    if (++t->share < 1u << t->round)
        return;
    t->share = 0;
    t->row = (t->row + 1) % SM_REDUCTION_COUNT;
    t->round += !t->row;
}

static bool find_offer(sm_trimmer *t)
{
    while (t->round < ROUNDS && t->offers < MOST_OFFERS) {
        bool is_built = build_offer(t);
        advance(t);
        t->offers += is_built;
        if (is_built)
            return true;
    }
    return false;
}

static bool adopt(sm_trimmer *t, const sm_words *module)
{
    sm_error ignored;
    if (!sm_module_read(&t->best.module, module, &ignored))
        return false;
    t->best_size = module->count;
    sm_find_idle(&t->best.module, &t->idle);
    return true;
}

bool sm_start_trimmer(sm_trimmer *trimmer, const sm_words *module)
{
    trimmer->offers = trimmer->round = trimmer->row = trimmer->share = 0;
    return adopt(trimmer, module) && find_offer(trimmer);
}

bool sm_answer_trimmer(sm_trimmer *trimmer, bool accepts)
{
    return (!accepts || adopt(trimmer, &trimmer->offer)) && find_offer(trimmer);
}

void sm_trimmer_free(sm_trimmer *trimmer)
{
    sm_vector_free(&trimmer->offer);
    sm_module_free(&trimmer->best.module);
    sm_module_free(&trimmer->candidate.module);
    sm_vector_free(&trimmer->opportunities);
    sm_vector_free(&trimmer->idle);
    sm_vector_free(&trimmer->chosen);
}
