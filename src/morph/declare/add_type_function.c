#include "ir/declarations.h"
#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddTypeFunction entry;

static sm_operands signature(sm_module *m, const entry *t)
{
    sm_id *types = sm_arena_new(&m->scratch, sm_id, t->n_argument_type_id + 1);
    types[0] = t->return_type_id;
    for (size_t i = 0; i < t->n_argument_type_id; i++)
        types[i + 1] = t->argument_type_id[i];
    return (sm_operands){types, (uint32_t)t->n_argument_type_id + 1};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(t->n_argument_type_id <= SM_MAX_PARAMETERS, "there are too many arguments");
    SM_NEED(sm_is_data_type(m, t->return_type_id), "the result is not a type of data");
    for (size_t i = 0; i < t->n_argument_type_id; i++)
        SM_NEED(sm_is_data_type(m, t->argument_type_id[i]) &&
                    sm_op_of(m, t->argument_type_id[i]) != SpvOpTypeVoid,
                "an argument is not a type of data");
    SM_NEED(!sm_first_declared(m, (sm_declaration){SpvOpTypeFunction, 0, signature(m, t)}),
            "the type exists");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeFunction, 0, t->fresh_id, signature(&s->module, t));
}

static void propose(sm_proposer *p)
{
    sm_id result = sm_pick_type(p), arguments[3];
    uint32_t count = sm_between(p, 0, SM_COUNT_OF(arguments));
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = sm_pick_type(p);
    SM_TRY(p, add_type_function, .fresh_id = sm_fresh(p), .return_type_id = result,
           .n_argument_type_id = count, .argument_type_id = arguments);
}

SM_DEFINE_KIND(add_type_function, .summary = "Declares a function type",
               .fresh = {SM_FRESH(fresh_id)});
