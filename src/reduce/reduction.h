/* What a reduction is, and the table of them all. A reduction need not keep a module's meaning, but
 * it keeps it valid. */
#ifndef SM_REDUCE_REDUCTION_H
#define SM_REDUCE_REDUCTION_H

#include "ir/edit.h"
#include "run/interp/observations.h"

/* A module under reduction. */
typedef struct {
    sm_module module;
    /* Unless it is NULL, nothing undefined is brought in, and stand-ins are values from this run.
     */
    const sm_observations *seen;
} sm_subject;

typedef enum {
    SM_BOLD = 1 << 0,      /* most of its opportunities succeed, so all are tried at once */
    SM_BACKWARDS = 1 << 1, /* users are tried before what they use */
    SM_LOCAL = 1 << 2,     /* it changes only the instruction's function, and adds declarations */
    SM_ROBUST = 1 << 3,    /* it is safe on an invalid module */
    SM_ON_TRIAL = 1 << 4,  /* only the validator knows whether it keeps the module valid */
    SM_UNDEFINES = 1 << 5, /* it brings in undefined values */
    SM_MINOR = 1 << 6,     /* it seldom gains much, so it waits until the others are done */
    SM_LAST_WAY_FIRST = 1 << 7, /* taking a way renumbers the later ones */
} sm_reduction_trait;

/* An instruction may offer several ways. */
typedef struct {
    uint32_t (*count_ways)(const sm_inst *inst); /* at most; NULL for one */
    /* Safe on any instruction of a valid module, and any way. */
    bool (*fits)(sm_subject *s, sm_inst *inst, uint32_t way);
    void (*apply)(sm_subject *s, sm_inst *inst, uint32_t way);
    /* May be NULL. Faster than one at a time, for instructions that all fit in their only way. */
    void (*apply_together)(sm_subject *s, const sm_words *handles);
} sm_reduction_behaviour;

typedef struct {
    const char *name;
    uint32_t traits;
    const sm_reduction_behaviour *does;
} sm_reduction;

#define SM_REDUCTION(name, traits) extern const sm_reduction_behaviour sm_##name##_reduction;
#include "reduce/reductions.def"
#undef SM_REDUCTION

enum {
#define SM_REDUCTION(name, traits) SM_REDUCTION_##name,
#include "reduce/reductions.def"
#undef SM_REDUCTION
    SM_REDUCTION_COUNT
};

extern const sm_reduction sm_reductions[SM_REDUCTION_COUNT];

/* It holds for copies of the module too. */
typedef struct {
    sm_handle at;
    uint32_t way;
} sm_opportunity;

typedef SM_VECTOR(sm_opportunity) sm_opportunities;

/* Replaces the list's content: every first way, then every second, and so on. `function` is the
 * only one to look in, or NULL for the whole module. */
void sm_find_opportunities(sm_subject *s, const sm_reduction *reduction, const sm_inst *function,
                           sm_opportunities *found);

/* Earlier edits may have spoiled it. */
bool sm_still_fits(sm_subject *s, const sm_reduction *reduction, sm_opportunity opportunity);
/* False if they have. */
bool sm_take_opportunity(sm_subject *s, const sm_reduction *reduction, sm_opportunity opportunity);
/* Takes those at the chosen positions of the list, and passes over any that are spoiled. */
void sm_take_opportunities(sm_subject *s, const sm_reduction *reduction,
                           const sm_opportunities *list, const sm_words *chosen);

#endif
