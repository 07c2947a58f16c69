#include "ir/declarations.h"

#include "base/hash.h"
#include "ir/decorations.h"

static sm_handle *bucket_for(const sm_module *m, const sm_declaration *content)
{
    uint64_t hash = sm_hash_word((uint64_t)content->op << 32, content->type);
    hash = sm_hash_words(hash, content->operands.words, content->operands.count);
    return &m->buckets.items[hash & (m->buckets.count - 1)];
}

static sm_handle *bucket_of(const sm_module *m, const sm_inst *inst)
{
    return bucket_for(m,
                      &(sm_declaration){inst->op, inst->type, {sm_args(m, inst), inst->arg_count}});
}

static void add_to_bucket(const sm_module *m, sm_inst *inst)
{
    sm_handle *bucket = bucket_of(m, inst);
    inst->alike = *bucket;
    *bucket = inst->self;
}

static void grow_index(sm_module *m)
{
    sm_words old = m->buckets;
    m->buckets = (sm_words){0};
    sm_vector_append(&m->buckets, NULL, 4 * (size_t)old.count);
    for (uint32_t i = 0; i < old.count; i++) {
        for (sm_handle handle = old.items[i]; handle;) {
            sm_inst *inst = sm_at(m, handle);
            handle = inst->alike;
            add_to_bucket(m, inst);
        }
    }
    sm_vector_free(&old);
}

void sm_index_declaration(sm_module *m, sm_inst *inst)
{
    if (++m->declaration_count > m->buckets.count)
        grow_index(m);
    add_to_bucket(m, inst);
}

void sm_unindex_declaration(sm_module *m, const sm_inst *inst)
{
    sm_handle *link = bucket_of(m, inst);
    while (*link != inst->self)
        link = &sm_at(m, *link)->alike;
    *link = inst->alike;
    m->declaration_count--;
}

sm_inst *sm_next_declaration(const sm_module *m, const sm_declaration *wanted,
                             const sm_inst *previous)
{
    sm_inst *inst = sm_maybe_at(m, previous ? previous->alike : *bucket_for(m, wanted));
    for (; inst; inst = sm_maybe_at(m, inst->alike))
        if (inst->op == wanted->op && inst->type == wanted->type &&
            inst->arg_count == wanted->operands.count &&
            sm_words_equal(sm_args(m, inst), wanted->operands.words, inst->arg_count))
            break;
    return inst;
}

sm_id sm_first_declared(const sm_module *m, sm_declaration wanted)
{
    const sm_inst *first = NULL;
    sm_for_declarations(inst, m, &wanted)
        if (!first || inst->order < first->order)
            first = inst;
    return first ? first->id : 0;
}

sm_id sm_last_undecorated(const sm_module *m, sm_declaration wanted)
{
    const sm_inst *last = NULL;
    sm_for_declarations(inst, m, &wanted)
        if ((!last || inst->order > last->order) && !sm_is_decorated(m, inst->id))
            last = inst;
    return last ? last->id : 0;
}
