/* Classes of data that hold the same bits, and the equations that let more be deduced. This knows
 * nothing of trust or irrelevance: facts.h adds those. */
#ifndef SM_FACTS_SYNONYMS_H
#define SM_FACTS_SYNONYMS_H

#include "ir/edit.h"
#include "ir/types.h"

/* A value, or the part of it that a path of indices selects. */
typedef struct {
    sm_id root;
    sm_operands path;
} sm_data;

static inline sm_data sm_whole(sm_id id)
{
    return (sm_data){id, SM_NO_OPERANDS};
}

static inline sm_data sm_part_of(sm_id id, const uint32_t *index)
{
    return (sm_data){id, {index, 1}};
}

static inline sm_id sm_data_type(const sm_module *m, sm_data data)
{
    return sm_walk_type(m, sm_type_of(m, data.root), data.path.words, data.path.count);
}

/* An index into `data` below; 0 is none. */
typedef uint32_t sm_datum;

typedef struct {
    sm_id root, type;
    uint32_t index; /* within `whole` */
    sm_datum whole, first_part, next_part;

    sm_datum leader;      /* towards the representative of its class; 0 if no fact mentions it */
    sm_datum next_member; /* a ring through the class */
    /* Of a representative only: */
    uint32_t size, whole_values;     /* members, and those that are no parts */
    uint32_t equations, conversions; /* rings of those that define it, and that convert it */
} sm_datum_info;

typedef struct {
    uint32_t op;
    sm_datum result, operands[2];
    uint32_t next_equation, next_conversion;
} sm_equation;

/* A zeroed one is empty. */
typedef struct {
    SM_VECTOR(sm_datum_info) data;
    sm_words by_id;
    sm_words parts; /* a hash index, by whole and index */
    SM_VECTOR(sm_equation) equations;
    bool joined_since_closure;
} sm_synonyms;

void sm_synonyms_copy(sm_synonyms *to, const sm_synonyms *from);
void sm_synonyms_free(sm_synonyms *s);

/* 0 unless some fact mentions exactly this. */
sm_datum sm_known_datum(const sm_synonyms *s, sm_data data);
/* The datum as a root and a path, which goes into the module's scratch arena. */
sm_data sm_datum_path(const sm_synonyms *s, sm_module *m, sm_datum datum);

/* The representative of its class, or 0. */
static inline sm_datum sm_class_of(const sm_synonyms *s, sm_datum datum)
{
    while (datum && s->data.items[datum].leader != datum)
        datum = s->data.items[datum].leader;
    return datum;
}

static inline sm_datum sm_class_of_id(const sm_synonyms *s, sm_id id)
{
    return id < s->by_id.count ? sm_class_of(s, s->by_id.items[id]) : 0;
}

/* Also relates the parts of composites, and conversions of integers. */
void sm_synonyms_add(sm_synonyms *s, sm_module *m, sm_data a, sm_data b);

/* How many operands the rules expect of an opcode; 0 if there is no rule for it. */
uint32_t sm_equation_arity(uint32_t op);
void sm_synonyms_add_equation(sm_synonyms *s, sm_module *m, sm_id result, uint32_t op,
                              sm_operands operands);

/* Joins composites whose parts are pairwise in classes of at most `largest_class` members. */
void sm_synonyms_close(sm_synonyms *s, sm_module *m, uint32_t largest_class);

/* For equations.c and closure.c. */
sm_datum sm_make_known(sm_synonyms *s, const sm_module *m, sm_data data);
bool sm_join_classes(sm_synonyms *s, sm_datum a, sm_datum b);
void sm_relate_data(sm_synonyms *s, sm_module *m, sm_datum a, sm_datum b);
void sm_relate_conversions(sm_synonyms *s, sm_module *m, sm_datum integers);

#endif
