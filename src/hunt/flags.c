/* The flags that a variant is compiled with. */
#include <string.h>

#include "hunt/target.h"

enum {
    MOST_PASSES = 24
};

/* Each keeps a shader's meaning and interface, and is in every release since 2023.1. */
static const char *const passes[] = {
    "--ccp",
    "--cfg-cleanup",
    "--code-sink",
    "--combine-access-chains",
    "--convert-local-access-chains",
    "--copy-propagate-arrays",
    "--eliminate-dead-branches",
    "--eliminate-dead-code-aggressive",
    "--eliminate-dead-const",
    "--eliminate-dead-functions",
    "--eliminate-dead-inserts",
    "--eliminate-local-single-block",
    "--eliminate-local-single-store",
    "--if-conversion",
    "--inline-entry-points-exhaustive",
    "--local-redundancy-elimination",
    "--loop-invariant-code-motion",
    "--loop-peeling",
    "--loop-unroll",
    "--loop-unswitch",
    "--merge-blocks",
    "--merge-return",
    "--private-to-local",
    "--reduce-load-size",
    "--redundancy-elimination",
    "--scalar-replacement=100",
    "--simplify-instructions",
    "--ssa-rewrite",
    "--strength-reduction",
    "--unify-const",
    "--vector-dce",
    "--wrap-opkill",
};

static sm_word_list draw_passes(sm_random *random, sm_arena *arena)
{
    sm_word_list flags = {0};
    uint32_t choice = random ? sm_random_below(random, 100) : 0;
    if (choice < 50) {
        sm_list_push(arena, &flags, choice < 35 ? "-O" : "-Os");
        return flags;
    }
    for (uint32_t left = sm_random_between(random, 1, MOST_PASSES); left; left--) {
        const char *pass = passes[sm_random_below(random, SM_COUNT_OF(passes))];
        /* It is documented to need this first. */
        if (strcmp(pass, "--merge-return") == 0)
            sm_list_push(arena, &flags, "--eliminate-dead-branches");
        sm_list_push(arena, &flags, pass);
    }
    return flags;
}

static sm_word_list draw_language(sm_random *random, sm_arena *arena)
{
    uint32_t choice = random ? sm_random_below(random, 100) : 0;
    sm_word_list flags = {0};
    sm_error unused;
    sm_split_words(choice < 70   ? "-V"
                   : choice < 85 ? "--hlsl --shader-model 60"
                                 : "--msl --msl-version 20300",
                   arena, &flags, &unused);
    return flags;
}

sm_word_list sm_draw_flags(const sm_target *target, sm_random *random, sm_arena *arena)
{
    if (target->type == SM_SPIRV_OPT && !target->arguments.count)
        return draw_passes(random, arena);
    if (target->type == SM_SPIRV_CROSS && !target->arguments.count)
        return draw_language(random, arena);
    return target->arguments;
}
