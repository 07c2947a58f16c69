/* Equal parts make equal wholes. */
#include "base/hash.h"
#include "base/map.h"
#include "facts/synonyms.h"

/* The classes of the datum's parts by index, or NULL unless each is in a small enough one. */
static const sm_datum *classes_of_parts(const sm_synonyms *s, sm_module *m, sm_datum whole,
                                        uint32_t largest_class)
{
    const sm_datum_info *info = &s->data.items[whole];
    uint32_t usable = 0;
    for (sm_datum part = info->first_part; part; part = s->data.items[part].next_part)
        usable += sm_class_of(s, part) && s->data.items[sm_class_of(s, part)].size <= largest_class;
    if (!usable || usable != sm_element_count(m, info->type) || !sm_def(m, info->root))
        return NULL;

    sm_datum *classes = sm_arena_new(&m->scratch, sm_datum, usable);
    for (sm_datum part = info->first_part; part; part = s->data.items[part].next_part)
        classes[s->data.items[part].index] = sm_class_of(s, part);
    return classes;
}

/* Grouping wholes by a hash of their parts' classes makes a sweep linear. */
static bool sweep(sm_synonyms *s, sm_module *m, uint32_t largest_class)
{
    bool joined = false;
    sm_map first_with_hash = {.arena = &m->scratch};
    const sm_datum **parts = sm_arena_new(&m->scratch, const sm_datum *, s->data.count);
    for (sm_datum whole = 1; whole < s->data.count; whole++) {
        if (!s->data.items[whole].first_part ||
            !(parts[whole] = classes_of_parts(s, m, whole, largest_class)))
            continue;
        sm_id type = s->data.items[whole].type;
        uint32_t count = sm_element_count(m, type);
        uint32_t key = (uint32_t)sm_hash_words(sm_hash_word(0, type), parts[whole], count) | 1;
        sm_datum other;
        while ((other = sm_map_get(&first_with_hash, key)) &&
               (s->data.items[other].type != type ||
                !sm_words_equal(parts[other], parts[whole], count)))
            key += 2;
        if (other)
            joined |= sm_join_classes(s, other, whole);
        else
            sm_map_put(&first_with_hash, key, whole);
    }
    return joined;
}

void sm_synonyms_close(sm_synonyms *s, sm_module *m, uint32_t largest_class)
{
    while (s->joined_since_closure && sweep(s, m, largest_class))
        continue;
    s->joined_since_closure = false;
}
