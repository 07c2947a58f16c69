#include "facts/synonyms.h"

enum {
    /* A composite relates this many leading parts, and its last, as spirv-fuzz does. */
    LEADING_PARTS = 10,
    /* Nested composites have exponentially many parts. Knowing less is always sound. */
    MOST_PAIRS_PER_FACT = 1 << 14,
};

void sm_synonyms_copy(sm_synonyms *to, const sm_synonyms *from)
{
    sm_vector_copy(&to->data, &from->data);
    sm_vector_copy(&to->by_id, &from->by_id);
    sm_vector_copy(&to->equations, &from->equations);
    to->joined_since_closure = from->joined_since_closure;
}

void sm_synonyms_free(sm_synonyms *s)
{
    sm_vector_free(&s->data);
    sm_vector_free(&s->by_id);
    sm_vector_free(&s->equations);
}

/* A large composite mostly gets its parts in order, so the one wanted is new, or near the front. */
static sm_datum find_part(const sm_synonyms *s, sm_datum whole, uint32_t index)
{
    const sm_datum_info *outer = &s->data.items[whole];
    if (index >= outer->part_limit)
        return 0;
    sm_datum part = outer->first_part;
    while (part && s->data.items[part].index != index)
        part = s->data.items[part].next_part;
    return part;
}

sm_datum sm_known_datum(const sm_synonyms *s, sm_data data)
{
    sm_datum datum = data.root < s->by_id.count ? s->by_id.items[data.root] : 0;
    for (uint32_t i = 0; datum && i < data.path.count; i++)
        datum = find_part(s, datum, data.path.words[i]);
    return datum && s->data.items[datum].leader ? datum : 0;
}

sm_data sm_datum_path(const sm_synonyms *s, sm_module *m, sm_datum datum)
{
    uint32_t depth = 0;
    for (sm_datum at = datum; s->data.items[at].whole; at = s->data.items[at].whole)
        depth++;
    uint32_t *path = sm_arena_new(&m->scratch, uint32_t, depth);
    for (uint32_t i = depth; i > 0; i--, datum = s->data.items[datum].whole)
        path[i - 1] = s->data.items[datum].index;
    return (sm_data){s->data.items[datum].root, {path, depth}};
}

static sm_datum add_datum(sm_synonyms *s, sm_datum_info info)
{
    sm_vector_cover(&s->data, 0);
    sm_vector_push(&s->data, info);
    return s->data.count - 1;
}

static sm_datum part_of(sm_synonyms *s, const sm_module *m, sm_datum whole, uint32_t index)
{
    sm_datum part = find_part(s, whole, index);
    if (part)
        return part;
    const sm_datum_info *outer = &s->data.items[whole];
    part = add_datum(s, (sm_datum_info){.root = outer->root,
                                        .type = sm_element_type(m, outer->type, index),
                                        .index = index,
                                        .whole = whole,
                                        .next_part = outer->first_part});
    s->data.items[whole].first_part = part;
    s->data.items[whole].part_limit = SM_MAX(s->data.items[whole].part_limit, index + 1);
    return part;
}

static sm_datum with_class(sm_synonyms *s, sm_datum datum)
{
    sm_datum_info *info = &s->data.items[datum];
    if (!info->leader) {
        info->leader = info->next_member = datum;
        info->size = 1;
    }
    return datum;
}

sm_datum sm_make_known(sm_synonyms *s, const sm_module *m, sm_data data)
{
    sm_vector_cover(&s->by_id, data.root);
    if (!s->by_id.items[data.root])
        s->by_id.items[data.root] =
            add_datum(s, (sm_datum_info){.root = data.root, .type = sm_type_of(m, data.root)});
    sm_datum datum = s->by_id.items[data.root];
    for (uint32_t i = 0; i < data.path.count; i++)
        datum = part_of(s, m, datum, data.path.words[i]);
    return with_class(s, datum);
}

/* Exchanging two links splices two rings into one. */
static void exchange(uint32_t *a, uint32_t *b)
{
    uint32_t old = *a;
    *a = *b;
    *b = old;
}

static void pool_equations(sm_synonyms *s, sm_datum_info *kept, const sm_datum_info *absorbed)
{
    sm_equation *all = s->equations.items;
    if (kept->equations && absorbed->equations)
        exchange(&all[kept->equations].next_equation, &all[absorbed->equations].next_equation);
    if (kept->conversions && absorbed->conversions)
        exchange(&all[kept->conversions].next_conversion,
                 &all[absorbed->conversions].next_conversion);
    kept->equations = kept->equations ? kept->equations : absorbed->equations;
    kept->conversions = kept->conversions ? kept->conversions : absorbed->conversions;
}

bool sm_join_classes(sm_synonyms *s, sm_datum a, sm_datum b)
{
    a = sm_class_of(s, with_class(s, a));
    b = sm_class_of(s, with_class(s, b));
    if (a == b)
        return false;
    if (s->data.items[a].size < s->data.items[b].size)
        exchange(&a, &b);
    sm_datum_info *kept = &s->data.items[a], *absorbed = &s->data.items[b];
    absorbed->leader = a;
    kept->size += absorbed->size;
    exchange(&kept->next_member, &absorbed->next_member);
    pool_equations(s, kept, absorbed);
    s->joined_since_closure = true;
    return true;
}

typedef struct {
    sm_datum a, b;
} datum_pair;

void sm_relate_data(sm_synonyms *s, sm_module *m, sm_datum a, sm_datum b)
{
    SM_LIST(datum_pair) pending = {0};
    for (uint32_t done = 0;; done++) {
        sm_join_classes(s, a, b);
        sm_id type = s->data.items[a].type;
        if (s->equations.count && sm_component_op(m, type) == SpvOpTypeInt)
            sm_relate_conversions(s, m, a);

        uint32_t count =
            SM_MIN(sm_element_count(m, type), sm_element_count(m, s->data.items[b].type));
        for (uint32_t i = 0; i < count && pending.count < MOST_PAIRS_PER_FACT; i++) {
            if (i == LEADING_PARTS)
                i = count - 1;
            sm_datum a_part = part_of(s, m, a, i), b_part = part_of(s, m, b, i);
            sm_list_push(&m->scratch, &pending, (datum_pair){a_part, b_part});
        }
        if (done == pending.count)
            return;
        a = pending.items[done].a;
        b = pending.items[done].b;
    }
}

void sm_synonyms_add(sm_synonyms *s, sm_module *m, sm_data a, sm_data b)
{
    sm_datum first = sm_make_known(s, m, a);
    sm_relate_data(s, m, first, sm_make_known(s, m, b));
}
