#include "analysis/neutral_edit.h"
#include "morph/define.h"

typedef Sm__SetSelectionControl entry;

enum {
    CONTROLS = SpvSelectionControlDontFlattenMask + 1
};

static sm_inst *merge_of(const sm_module *m, const entry *t)
{
    const sm_inst *block = sm_block_named_by(m, t->block_id);
    sm_inst *merge = block ? sm_merge_of(m, block) : NULL;
    return merge && merge->op == SpvOpSelectionMerge ? merge : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    SM_NEED(merge_of(&s->module, t), "the block does not head a selection");
    SM_NEED(t->selection_control < CONTROLS, "the control is not None, Flatten or DontFlatten");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_set_merge_control(&s->module, merge_of(&s->module, t), SM_OPERANDS(t->selection_control));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *merge = SM_PICK_OP(p, SpvOpSelectionMerge);
    if (merge)
        SM_TRY(p, set_selection_control, .block_id = sm_block_of(m, merge)->id,
               .selection_control =
                   (sm_arg(m, merge, 1) + sm_between(p, 1, CONTROLS - 1)) % CONTROLS);
}

SM_DEFINE_KIND(set_selection_control, .summary = "Asks for a selection to be flattened, or not");
