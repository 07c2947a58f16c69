/* Descriptor bindings, and the variables that a module has at them. */
#ifndef SM_PIPELINE_BINDINGS_H
#define SM_PIPELINE_BINDINGS_H

#include <jansson.h>

#include "base/error.h"
#include "ir/module.h"

typedef struct {
    uint32_t set, binding;
} sm_binding_point;

static inline int sm_order_points(sm_binding_point a, sm_binding_point b)
{
    return a.set != b.set ? (a.set > b.set) - (a.set < b.set)
                          : (a.binding > b.binding) - (a.binding < b.binding);
}

/* [set, binding] */
bool sm_point_from_json(const json_t *object, const char *key, sm_binding_point *point,
                        sm_error *error);
json_t *sm_point_to_json(sm_binding_point point);

/* Of a variable, typed or not. */
bool sm_find_binding(const sm_module *m, sm_id variable, sm_binding_point *point);

typedef struct {
    sm_binding_point at;
    sm_id id;
} sm_bound_variable;

typedef SM_LIST(sm_bound_variable) sm_bound_variables;

/* By binding, in the module's scratch arena. */
sm_bound_variables sm_list_bound_variables(sm_module *m);
/* Among those. NULL if there is none. */
const sm_bound_variable *sm_first_bound_at(const sm_bound_variables *variables,
                                           sm_binding_point point);

#endif
