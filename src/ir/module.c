#include "ir/module.h"

#include <string.h>

static void reserve_chunks(sm_module *m, uint32_t inst_count)
{
    while ((size_t)m->chunks.count * SM_CHUNK_SIZE < inst_count)
        sm_vector_push(&m->chunks, sm_reallocate(NULL, SM_CHUNK_SIZE * sizeof(sm_inst)));
}

sm_inst *sm_allocate_inst(sm_module *m)
{
    sm_handle handle = m->inst_count++;
    reserve_chunks(m, m->inst_count);
    sm_inst *inst = sm_at(m, handle);
    *inst = (sm_inst){.self = handle};
    return inst;
}

void sm_module_clear(sm_module *m)
{
    m->inst_count = m->declaration_count = m->global_variable_count = m->final_markers = 0;
    m->convergent_count = 0;
    m->types_known = m->calls_known = false;
    m->words.count = m->slots.count = m->ids.count = m->buckets.count = 0;
    m->types.count = m->blocks.count = m->functions.count = 0;
    sm_arena_reset(&m->scratch);

    /* Handle 0 and slot 0 mean "none"; the sections come next. */
    while (m->inst_count <= SM_MARKERS)
        sm_allocate_inst(m);
    sm_vector_append(&m->words, NULL, 1);
    sm_vector_append(&m->slots, NULL, 1);
    sm_vector_append(&m->buckets, NULL, 256);
}

void sm_module_copy(sm_module *to, const sm_module *from)
{
    to->version = from->version;
    to->generator = from->generator;
    to->bound = from->bound;
    to->schema = from->schema;
    to->inst_count = from->inst_count;
    to->read_count = from->read_count;
    to->declaration_count = from->declaration_count;
    to->global_variable_count = from->global_variable_count;
    to->convergent_count = from->convergent_count;
    to->final_markers = from->final_markers;
    to->types_known = from->types_known;
    to->calls_known = from->calls_known;
    reserve_chunks(to, from->inst_count);
    for (uint32_t done = 0; done < from->inst_count; done += SM_CHUNK_SIZE)
        memcpy(sm_at(to, done), sm_at(from, done),
               SM_MIN(from->inst_count - done, SM_CHUNK_SIZE) * sizeof(sm_inst));
    sm_vector_copy(&to->words, &from->words);
    sm_vector_copy(&to->slots, &from->slots);
    sm_vector_copy(&to->ids, &from->ids);
    sm_vector_copy(&to->buckets, &from->buckets);
    sm_vector_copy(&to->types, &from->types);
    sm_vector_copy(&to->blocks, &from->blocks);
    sm_vector_copy(&to->functions, &from->functions);
    sm_arena_reset(&to->scratch);
}

void sm_module_free(sm_module *m)
{
    for (uint32_t i = 0; i < m->chunks.count; i++)
        free(m->chunks.items[i]);
    sm_vector_free(&m->chunks);
    sm_vector_free(&m->words);
    sm_vector_free(&m->slots);
    sm_vector_free(&m->ids);
    sm_vector_free(&m->buckets);
    sm_vector_free(&m->types);
    sm_vector_free(&m->blocks);
    sm_vector_free(&m->functions);
    sm_arena_free(&m->scratch);
    *m = (sm_module){0};
}
