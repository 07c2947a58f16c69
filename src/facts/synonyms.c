#include "facts/synonyms.h"

#include "base/hash.h"

enum {
    /* A composite relates this many leading parts, and its last, as spirv-fuzz does. */
    LEADING_PARTS = 10,
    /* Nested composites have exponentially many parts. Knowing less is always sound. */
    MOST_PAIRS_PER_FACT = 1 << 14,
    SMALLEST_INDEX = 1024,
};

void sm_synonyms_copy(sm_synonyms *to, const sm_synonyms *from)
{
    sm_vector_copy(&to->data, &from->data);
    sm_vector_copy(&to->by_id, &from->by_id);
    sm_vector_copy(&to->parts, &from->parts);
    sm_vector_copy(&to->equations, &from->equations);
    to->joined_since_closure = from->joined_since_closure;
}

void sm_synonyms_free(sm_synonyms *s)
{
    sm_vector_free(&s->data);
    sm_vector_free(&s->by_id);
    sm_vector_free(&s->parts);
    sm_vector_free(&s->equations);
}

/* Where the part is in the index, or would be. The index must not be empty. */
static sm_datum *place_of_part(const sm_synonyms *s, sm_datum whole, uint32_t index)
{
    for (uint64_t at = sm_hash_word((uint64_t)whole << 32, index);; at++) {
        sm_datum *part = &s->parts.items[at & (s->parts.count - 1)];
        if (!*part || (s->data.items[*part].whole == whole && s->data.items[*part].index == index))
            return part;
    }
}

static sm_datum find_part(const sm_synonyms *s, sm_datum whole, uint32_t index)
{
    return s->data.items[whole].first_part ? *place_of_part(s, whole, index) : 0;
}

static void index_all_parts(sm_synonyms *s)
{
    size_t size = SMALLEST_INDEX;
    while (size < 3 * (size_t)s->data.count)
        size *= 2;
    s->parts.count = 0;
    sm_vector_append(&s->parts, NULL, size);
    for (sm_datum part = 1; part < s->data.count; part++)
        if (s->data.items[part].whole)
            *place_of_part(s, s->data.items[part].whole, s->data.items[part].index) = part;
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
    if (s->data.count > s->parts.count / 2)
        index_all_parts(s);
    *place_of_part(s, whole, index) = part;
    return part;
}

static sm_datum with_class(sm_synonyms *s, sm_datum datum)
{
    sm_datum_info *info = &s->data.items[datum];
    if (!info->leader) {
        info->leader = info->next_member = datum;
        info->size = 1;
        info->whole_values = !info->whole;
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
    kept->whole_values += absorbed->whole_values;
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
