#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "morph/blocks.h"
#include "morph/loops/part.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceSwitchWithIfs entry;

enum {
    MOST_CASES = 16,
    IDS_OF_CASE = 5,
};

typedef struct {
    uint64_t literal;
    sm_id target;
} switch_case;

typedef struct {
    switch_case items[MOST_CASES];
    uint32_t count;
} case_list;

/* Without those that go where the default does. False if there are too many. */
static bool read_cases(const sm_module *m, const sm_inst *branch, case_list *cases)
{
    uint32_t words = sm_bit_width(m, sm_type_of(m, sm_arg(m, branch, 0))) > 32 ? 2 : 1;
    cases->count = 0;
    for (uint32_t i = 2; i < branch->arg_count; i += words + 1) {
        uint64_t high = words == 2 ? sm_arg(m, branch, i + 1) : 0;
        sm_id target = sm_arg(m, branch, i + words);
        if (cases->count == MOST_CASES)
            return false;
        if (target != sm_arg(m, branch, 1))
            cases->items[cases->count++] = (switch_case){high << 32 | sm_arg(m, branch, i), target};
    }
    return true;
}

static uint32_t ids_needed(const case_list *cases)
{
    return IDS_OF_CASE * cases->count + 3;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def_as(m, t->header_block, SpvOpLabel);
    const sm_inst *branch = header ? sm_terminator(m, header) : NULL;
    SM_NEED(branch && branch->op == SpvOpSwitch && sm_merge_of(m, header) &&
                sm_is_reachable(m, header),
            "the block heads no reachable switch");
    case_list cases;
    SM_NEED(read_cases(m, branch, &cases) && cases.count, "there are no cases, or too many");
    SM_NEED(!sm_uses_may_disagree(s, sm_arg(m, branch, 0)),
            "the selector is undefined or irrelevant");
    for (uint32_t i = 0; i <= cases.count; i++) {
        sm_part arm;
        sm_id target = i < cases.count ? cases.items[i].target : sm_arg(m, branch, 1);
        SM_INAPPLICABLE_FOR(sm_gather_arm(m, &arm, header, sm_def(m, target)));
        SM_INAPPLICABLE_FOR(sm_why_not_restructure(m, &arm, header));
    }
    SM_NEED_IDS(t, ids_needed(&cases));
    return SM_ALL_FINE;
}

/* Whether the selector has one of the target's literals, which this strikes off the list. */
static sm_id emit_test(sm_builder *b, sm_id selector, bool is_guard, case_list *cases, sm_id target)
{
    sm_module *m = b->m;
    sm_id any = 0;
    for (uint32_t i = 0; i < cases->count; i++) {
        if (cases->items[i].target != target)
            continue;
        cases->items[i].target = 0;
        sm_id literal = sm_declare_number(b, sm_type_of(m, selector), cases->items[i].literal);
        sm_id equal = sm_emit_comparison(b, SpvOpIEqual, selector, literal);
        any = any ? sm_emit(b, SpvOpLogicalOr, sm_type_of(m, any), SM_OPERANDS(any, equal)) : equal;
        if (is_guard) {
            sm_mark_operands(m, sm_def(m, equal));
            sm_mark_operands(m, sm_def(m, any));
        }
    }
    return any;
}

/* The arms end with breaks, so a switch stays around the ifs, with only a default. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def(m, t->header_block), *branch = sm_terminator(m, header);
    sm_id selector = sm_arg(m, branch, 0), otherwise = sm_arg(m, branch, 1);
    sm_id merge = sm_arg(m, sm_merge_of(m, header), 0);
    bool is_guard = sm_is_marked(m, branch, 0);
    case_list cases;
    read_cases(m, branch, &cases);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, header);
    sm_id zero = sm_declare_word(&f.b, 0), label = sm_take_id(&f.b);
    sm_reopen_block(&f, header);
    sm_emit(&f.b, SpvOpSwitch, 0, SM_OPERANDS(zero, label));

    sm_place place = sm_after(header);
    for (uint32_t i = 0; i < cases.count; i++) {
        sm_id target = cases.items[i].target;
        if (!target)
            continue;
        sm_begin_block(&f, place, label);
        sm_rename_phi_parent(m, sm_def(m, target), header->id, label);
        sm_id is_taken = emit_test(&f.b, selector, is_guard, &cases, target);
        label = sm_take_id(&f.b);
        if (target != merge)
            sm_emit_selection_merge(&f, label);
        (is_guard ? sm_emit_guard : sm_emit_fork)(&f, is_taken, target, label);
    }
    sm_begin_block(&f, place, label);
    sm_rename_phi_parent(m, sm_def(m, otherwise), header->id, label);
    sm_emit_jump(&f, otherwise);
}

static void propose(sm_proposer *p)
{
    const sm_inst *branch = SM_PICK_OP(p, SpvOpSwitch);
    case_list cases;
    if (branch && read_cases(p->module, branch, &cases) && cases.count)
        SM_TRY(p, replace_switch_with_ifs, .header_block = sm_at(p->module, branch->parent)->id,
               .fresh_ids = sm_fresh_range(p, ids_needed(&cases)));
}

SM_DEFINE_KIND(replace_switch_with_ifs,
               .summary = "Turns a switch's cases into a run of ifs, each of which breaks",
               SM_FRESH_RANGE, .next = {SM_KIND_branch_straight_to_exit, SM_KIND_add_switch_case},
               .suits_wgsl = true);
