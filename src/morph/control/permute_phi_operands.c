#include "morph/define.h"
#include "morph/rewrite.h"

typedef Sm__PermutePhiOperands entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *phi = sm_def_as(&s->module, t->result_id, SpvOpPhi);
    SM_NEED(phi, "the id is not a phi");
    SM_NEED(sm_is_permutation(&s->module, SM_LIST_OF(t, permutation), phi->arg_count / 2),
            "the list is not a permutation of its pairs");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *phi = sm_def(m, t->result_id);
    uint32_t count = 2 * (uint32_t)t->n_permutation;
    sm_id *operands = sm_arena_new(&m->scratch, sm_id, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = sm_arg(m, phi, 2 * t->permutation[i / 2] + i % 2);
    sm_rewrite_keeping_marks(m, phi, SpvOpPhi, (sm_operands){operands, count});
}

static void propose(sm_proposer *p)
{
    const sm_inst *phi = SM_PICK_OP(p, SpvOpPhi);
    uint32_t pairs = phi ? phi->arg_count / 2u : 0;
    if (pairs < 2)
        return;
    uint32_t *order = sm_draw_permutation(p, pairs);
    /* The first pair always moves, so that the entry changes something. */
    if (order[0] == 0) {
        order[0] = order[1];
        order[1] = 0;
    }
    SM_TRY(p, permute_phi_operands, .result_id = phi->id, .n_permutation = pairs,
           .permutation = order);
}

SM_DEFINE_KIND(permute_phi_operands, .summary = "Reorders the pairs of a phi", .staple = true);
