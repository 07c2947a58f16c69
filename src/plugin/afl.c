/* The custom mutator that AFL++ loads from AFL_CUSTOM_MUTATOR_LIBRARY. */
#include <stdio.h>

#include "mutate/trimmer.h"
#include "plugin/plugin.h"

typedef struct {
    sm_breeder breeder;
    sm_trimmer trimmer;
    const char *trimmed_environment;
    sm_random random;
    char description[32];
} plugin;

SM_EXPORTED plugin *afl_custom_init(void *afl, unsigned seed);
SM_EXPORTED void afl_custom_deinit(plugin *p);
SM_EXPORTED size_t afl_custom_fuzz(plugin *p, uint8_t *data, size_t size, uint8_t **out,
                                   const uint8_t *other, size_t other_size, size_t most);
SM_EXPORTED const char *afl_custom_describe(plugin *p, size_t most);
SM_EXPORTED int32_t afl_custom_init_trim(plugin *p, const uint8_t *data, size_t size);
SM_EXPORTED size_t afl_custom_trim(plugin *p, uint8_t **out);
SM_EXPORTED int32_t afl_custom_post_trim(plugin *p, unsigned char has_same_coverage);

enum {
    CROSSOVER_CHANCE = 10,
    /* It is told of one step, and that this is still to come until there is no further offer. */
    TRIMMING_STEPS = 1,
};

/* The layout of its own state differs from one release to the next. */
plugin *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    plugin *p = sm_allocate(sizeof *p);
    p->random.state = seed;
    sm_start_plugin(&p->breeder, stderr);
    return p;
}

void afl_custom_deinit(plugin *p)
{
    sm_breeder_free(&p->breeder);
    sm_trimmer_free(&p->trimmer);
    free(p);
}

size_t afl_custom_fuzz(plugin *p, uint8_t *data, size_t size, uint8_t **out, const uint8_t *other,
                       size_t other_size, size_t most)
{
    sm_raw_input parent = {data, size};
    uint32_t seed = (uint32_t)sm_random_next(&p->random);
    const sm_words *child = NULL;
    if (other && sm_random_chance(&p->random, CROSSOVER_CHANCE))
        child = sm_cross(&p->breeder, parent, (sm_raw_input){other, other_size}, most, seed);
    if (!child)
        child = sm_breed(&p->breeder, parent, most, seed);
    /* A size of 0 skips the run, but NULL would end the stage or the fuzzer. */
    *out = child ? (uint8_t *)child->items : (uint8_t *)p->description;
    return child ? child->count * sizeof *child->items : 0;
}

const char *afl_custom_describe(plugin *p, size_t most)
{
    snprintf(p->description, SM_MIN(most, sizeof p->description), "spvmorph-%s",
             sm_mutator_name(p->breeder.kind));
    return p->description;
}

int32_t afl_custom_init_trim(plugin *p, const uint8_t *data, size_t size)
{
    if (!sm_admit(&p->breeder, (sm_raw_input){data, size}))
        return 0;
    p->trimmed_environment = p->breeder.environment;
    return sm_start_trimmer(&p->trimmer, &p->breeder.input) ? TRIMMING_STEPS : 0;
}

size_t afl_custom_trim(plugin *p, uint8_t **out)
{
    *out = (uint8_t *)p->trimmer.offer.items;
    return p->trimmer.offer.count * sizeof *p->trimmer.offer.items;
}

int32_t afl_custom_post_trim(plugin *p, unsigned char has_same_coverage)
{
    if (has_same_coverage)
        sm_vouch_for(&p->breeder.verdicts, sm_hash_module(&p->trimmer.offer),
                     p->trimmed_environment);
    return sm_answer_trimmer(&p->trimmer, has_same_coverage) ? 0 : TRIMMING_STEPS;
}
