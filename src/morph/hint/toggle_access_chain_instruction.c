#include "analysis/pointers.h"
#include "morph/define.h"
#include "morph/rewrite.h"

typedef Sm__ToggleAccessChainInstruction entry;

/* Only a parameter in these classes is sure to point to an object. Another may be null. */
static bool starts_at_an_object(const sm_module *m, const sm_inst *chain)
{
    const sm_inst *root = sm_pointer_root(m, chain->id);
    uint32_t storage_class = sm_storage_class(m, chain->type);
    return root && (root->op == SpvOpVariable || storage_class == SpvStorageClassFunction ||
                    storage_class == SpvStorageClassPrivate);
}

/* A use of an irrelevant index may be replaced later, so its value shows nothing. */
static bool stays_in_bounds(sm_state *s, const sm_inst *chain)
{
    for (uint32_t i = 1; i < chain->arg_count; i++)
        if (sm_irrelevance(&s->facts, &s->module, sm_arg(&s->module, chain, i)))
            return false;
    return starts_at_an_object(&s->module, chain) && sm_pointer_is_in_bounds(&s->module, chain->id);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *chain = sm_resolve(&s->module, t->instruction_descriptor);
    SM_NEED(chain && sm_is_access_chain(chain->op), "the instruction is not an access chain");

    SM_UNSOUND_IF(chain->op == SpvOpAccessChain &&
                      sm_deadness_at(&s->facts, &s->module, chain) != SM_TRUSTED &&
                      !stays_in_bounds(s, chain),
                  "the result may be out of bounds");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *chain = sm_resolve(m, t->instruction_descriptor);
    sm_rewrite_keeping_marks(
        m, chain, chain->op == SpvOpAccessChain ? SpvOpInBoundsAccessChain : SpvOpAccessChain,
        (sm_operands){sm_args(m, chain), chain->arg_count});
}

static void propose(sm_proposer *p)
{
    const sm_inst *chain = SM_PICK_OP(p, SpvOpAccessChain, SpvOpInBoundsAccessChain);
    if (chain)
        SM_TRY(p, toggle_access_chain_instruction,
               .instruction_descriptor = sm_describe(p->module, chain));
}

SM_DEFINE_KIND(toggle_access_chain_instruction,
               .summary = "Adds or drops an access chain's promise to stay in bounds");
