#include "ir/decorations.h"
#include "morph/modern/odd_text.h"
#include "morph/own.h"

typedef Sm__GiveOddName entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *target = sm_def(m, t->target_id);
    SM_NEED(target && (target->type || target->op == SpvOpLabel || sm_declares_type(target)),
            "the target is no value, function, block or type");
    SM_NEED(!t->of_member || (target->op == SpvOpTypeStruct && t->member < target->arg_count),
            "there is no such member");
    SM_NEED(sm_text_of_points(m, SM_LIST_OF(t, code_point)), "the name cannot be spelt");
    return SM_ALL_FINE;
}

static sm_inst *present_name(const sm_module *m, const entry *t)
{
    sm_for_notes(note, m, t->target_id)
        if (t->of_member ? note.user->op == SpvOpMemberName && sm_arg(m, note.user, 1) == t->member
                         : note.user->op == SpvOpName)
            return note.user;
    return NULL;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    for (sm_inst *old; (old = present_name(m, t));)
        sm_remove(m, old);
    sm_add_name(m, t->target_id, t->of_member ? t->member : SM_NO_MEMBER,
                sm_text_of_points(m, SM_LIST_OF(t, code_point)));
}

/* Mostly what a translator has to declare by name. */
static const sm_inst *pick_target(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *pointer = sm_pick(p, SM_SITE_POINTER);
    if (pointer && sm_is_access_chain(pointer->op))
        pointer = sm_def(m, sm_arg(m, pointer, 0));
    switch (sm_below(p, 8)) {
    case 0:
        return sm_pick(p, SM_SITE_FUNCTION);
    case 1:
        return SM_PICK_OP(p, SpvOpFunctionParameter, SpvOpPhi);
    case 2:
        return sm_pick(p, SM_SITE_SCALAR);
    case 3:
        return sm_pick(p, sm_chance(p, 80) ? SM_SITE_COMPOSITE_TYPE : SM_SITE_BLOCK);
    case 4:
        return pointer ? sm_def(m, sm_pointee_type(m, pointer->type)) : NULL;
    default:
        return pointer;
    }
}

static void propose(sm_proposer *p)
{
    const sm_inst *target = pick_target(p);
    if (!target)
        return;
    bool of_member = target->op == SpvOpTypeStruct && target->arg_count && sm_chance(p, 60);
    uint32_t member = of_member ? sm_below(p, target->arg_count) : 0;
    sm_operands name = sm_draw_odd_name(p);
    SM_TRY(p, give_odd_name, .target_id = target->id, .of_member = of_member, .member = member,
           .n_code_point = name.count, .code_point = (uint32_t *)name.words);
}

SM_DEFINE_KIND(give_odd_name,
               .summary = "Names an id or member as a keyword, a duplicate or something that no "
                          "language can spell",
               .suits_wgsl = true);
