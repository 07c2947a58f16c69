#include "analysis/flow.h"
#include "facts/marks.h"
#include "morph/loops/part.h"

typedef Sm__ReplaceIfWithSwitch entry;

enum {
    IDS = 4
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def_as(m, t->header_block, SpvOpLabel);
    const sm_inst *merge = header ? sm_merge_of(m, header) : NULL;
    SM_NEED_IDS(t, IDS);
    SM_NEED(merge && merge->op == SpvOpSelectionMerge && sm_is_reachable(m, header) &&
                sm_terminator(m, header)->op == SpvOpBranchConditional,
            "the block heads no reachable if");
    const sm_inst *branch = sm_terminator(m, header);
    SM_NEED(t->true_literal != t->false_literal && sm_arg(m, branch, 1) != sm_arg(m, branch, 2),
            "the two literals, or the two arms, are the same");
    SM_NEED(!t->is_wide || sm_int_type(m, 64, t->is_signed), "the module lacks the wide type");
    for (uint32_t i = 1; i <= 2; i++) {
        sm_part arm;
        SM_INAPPLICABLE_FOR(sm_gather_arm(m, &arm, header, sm_def(m, sm_arg(m, branch, i))));
        SM_INAPPLICABLE_FOR(sm_why_not_restructure(m, &arm, header));
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def(m, t->header_block);
    sm_inst *branch = sm_terminator(m, header);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_merge_of(m, header));
    const uint32_t literals[] = {t->true_literal, t->false_literal};
    const sm_id arms[] = {sm_arg(m, branch, 1), sm_arg(m, branch, 2)};
    sm_id type = sm_declare_int_type(&b, t->is_wide ? 64 : 32, t->is_signed), values[2];
    for (int i = 0; i < 2; i++)
        values[i] = sm_declare_number(&b, type, (uint64_t)literals[i] << (t->is_wide ? 32 : 0));
    sm_id selector =
        sm_emit(&b, SpvOpSelect, type, SM_OPERANDS(sm_arg(m, branch, 0), values[0], values[1]));

    int default_arm = t->true_is_default ? 0 : 1;
    uint32_t words[8] = {selector, arms[default_arm]}, count = 2;
    for (int i = 0; i < 2; i++) {
        if (i == default_arm && !t->lists_both)
            continue;
        if (t->is_wide)
            words[count++] = 0;
        words[count++] = literals[i];
        words[count++] = arms[i];
    }
    bool is_guard = sm_is_marked(m, branch, 0);
    sm_remove(m, branch);
    branch = sm_insert(m, sm_end_of(header), SpvOpSwitch, 0, 0, (sm_operands){words, count});
    if (is_guard) {
        sm_mark_operands(m, sm_def(m, selector));
        sm_mark_use(m, branch, 0);
    }
}

static void propose(sm_proposer *p)
{
    static const uint32_t edges[] = {0, 1, 31, 32, 255, 0x10000, INT32_MAX, 1u << 31, UINT32_MAX};
    sm_module *m = p->module;
    const sm_inst *merge = SM_PICK_OP(p, SpvOpSelectionMerge);
    if (!merge)
        return;
    uint32_t literals[2];
    for (int i = 0; i < 2; i++)
        literals[i] = sm_chance(p, 70) ? sm_below(p, 6) : sm_one_of(p, edges);
    bool is_signed = sm_chance(p, 50), true_is_default = sm_chance(p, 40);
    bool is_wide = sm_int_type(m, 64, is_signed) && !p->for_wgsl && sm_chance(p, 30);
    bool lists_both = sm_chance(p, 30);
    SM_TRY(p, replace_if_with_switch, .header_block = sm_at(m, merge->parent)->id,
           .true_literal = literals[0], .false_literal = literals[1], .is_signed = is_signed,
           .is_wide = is_wide, .true_is_default = true_is_default, .lists_both = lists_both,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(replace_if_with_switch,
               .summary = "Turns an if into a switch on a number that its condition selects",
               SM_FRESH_RANGE, .next = {SM_KIND_add_switch_case, SM_KIND_add_dead_break},
               .suits_wgsl = true);
