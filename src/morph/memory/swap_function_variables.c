#include "analysis/neutral_edit.h"
#include "morph/define.h"

typedef Sm__SwapFunctionVariables entry;

/* Debug information of the older sets may stand among the variables. */
static bool is_used_ahead_of(const sm_module *m, const sm_inst *variable, const sm_inst *point)
{
    if (variable->order > point->order)
        return false;
    sm_for_uses(use, m, variable->id)
        if (use.user->parent == point->parent && use.user->order <= point->order)
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *a = sm_def_as(m, t->result_id1, SpvOpVariable),
                  *b = sm_def_as(m, t->result_id2, SpvOpVariable);
    SM_NEED(a && b && a != b && a->parent == b->parent && sm_block_of(m, a),
            "the ids are not two variables of one block");

    SM_UNSOUND_IF(is_used_ahead_of(m, a, b) || is_used_ahead_of(m, b, a),
                  "a variable would come after a mention of it");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_swap_places(m, sm_def(m, t->result_id1), sm_def(m, t->result_id2));
}

static void propose(sm_proposer *p)
{
    enum {
        FURTHEST = 12
    };
    sm_module *m = p->module;
    const sm_inst *variable = SM_PICK_OP(p, SpvOpVariable), *other = variable;
    if (!variable)
        return;
    bool backwards =
        variable->prev && (sm_chance(p, 50) || sm_next(m, variable)->op != SpvOpVariable);
    for (uint32_t steps = sm_between(p, 1, FURTHEST); steps; steps--) {
        const sm_inst *next = backwards ? sm_prev(m, other) : sm_next(m, other);
        if (!next || next->op != SpvOpVariable)
            break;
        other = next;
    }
    SM_TRY(p, swap_function_variables, .result_id1 = variable->id, .result_id2 = other->id);
}

SM_DEFINE_KIND(swap_function_variables, .summary = "Exchanges the places of two local variables");
