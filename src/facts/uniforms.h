/* The known values of uniform buffer elements. */
#ifndef SM_FACTS_UNIFORMS_H
#define SM_FACTS_UNIFORMS_H

#include "ir/edit.h"

typedef struct {
    uint32_t set, binding;
    sm_operands path;
} sm_uniform_element;

typedef struct {
    uint32_t set, binding;
    uint32_t path_start, path_length; /* in `paths` */
    sm_id variable, type;
    uint32_t words[2], word_count;
} sm_uniform;

/* A zeroed one is empty. */
typedef struct {
    SM_VECTOR(sm_uniform) known;
    sm_words paths;
} sm_uniforms;

/* NULL, or why the fact does not fit the module. */
const char *sm_add_uniform(sm_uniforms *uniforms, const sm_module *m, sm_uniform_element element,
                           sm_operands value);

/* The first fact about the element, or NULL. */
const sm_uniform *sm_find_uniform(const sm_uniforms *uniforms, sm_uniform_element element);

static inline sm_operands sm_uniform_path(const sm_uniforms *uniforms, const sm_uniform *uniform)
{
    return (sm_operands){uniforms->paths.items + uniform->path_start, uniform->path_length};
}

static inline sm_operands sm_uniform_value(const sm_uniform *uniform)
{
    return (sm_operands){uniform->words, uniform->word_count};
}

/* Whether `id` is an OpConstant of the uniform's type and value. */
bool sm_uniform_matches(const sm_module *m, const sm_uniform *uniform, sm_id id);

#endif
