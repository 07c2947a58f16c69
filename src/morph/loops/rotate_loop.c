#include <assert.h>

#include "ir/decorations.h"
#include "morph/loops/loop_copy.h"

typedef Sm__RotateLoop entry;

/* The straight code from the top of a loop to its first test. */
typedef struct {
    sm_part part; /* without merge instructions and jumps */
    sm_inst *test;
    sm_id body;
} loop_head;

static const char *find_head(sm_module *m, const sm_loop *loop, loop_head *head)
{
    *head = (loop_head){.part = sm_empty_part(m)};
    const char *untested = "the loop does not start with a test that leaves it";
    for (const sm_inst *block = loop->header;; block = sm_sole_successor(m, block)) {
        if (block == loop->continue_target || block == loop->merge ||
            (block != loop->header && (sm_merge_of(m, block) || !sm_sole_predecessor(m, block) ||
                                       sm_phis_of(m, block).count)))
            return untested;
        sm_gather_insts(m, &head->part, sm_first(m, block), sm_block_tail(m, block));
        head->test = sm_terminator(m, block);
        if (head->test->op != SpvOpBranch)
            break;
    }
    sm_id if_true = sm_arg(m, head->test, 1), if_false = sm_arg(m, head->test, 2);
    if (head->test->op != SpvOpBranchConditional ||
        (if_true == loop->merge->id) == (if_false == loop->merge->id))
        return untested;
    head->body = if_true == loop->merge->id ? if_false : if_true;
    return NULL;
}

/* The head's results that will be phis. */
static sm_inst_list carried_values(sm_module *m, const loop_head *head)
{
    sm_inst_list values = {0};
    for (uint32_t i = 0; i < head->part.insts.count; i++) {
        sm_inst *inst = head->part.insts.items[i];
        bool is_carried = inst->op == SpvOpPhi;
        sm_for_uses(use, m, inst->id)
            is_carried |= use.user->op == SpvOpPhi ||
                          (use.user != head->test && !sm_part_holds(&head->part, use.user));
        if (is_carried)
            sm_list_push(&m->scratch, &values, inst);
    }
    return values;
}

static uint32_t ids_needed(sm_module *m, const sm_loop *loop, const loop_head *head)
{
    return sm_ids_of_closing(m, loop) + 2 * head->part.insts.count + 1;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    loop_head head;
    SM_INAPPLICABLE_FOR(sm_find_loop(m, t->header_block, &loop));
    SM_NEED(sm_sole_successor(m, loop.latch), "the loop has a test at the bottom already");
    SM_INAPPLICABLE_FOR(find_head(m, &loop, &head));
    SM_INAPPLICABLE_FOR(sm_why_not_carry(m, carried_values(m, &head), loop.latch));
    SM_NEED_IDS(t, ids_needed(m, &loop, &head));
    return SM_ALL_FINE;
}

/* As it runs when entered from `source`. A phi becomes a copy of its operand, whose several uses
 * might disagree. */
static sm_map copy_head(sm_flow_builder *f, const loop_head *head, const sm_inst *source)
{
    sm_module *m = f->b.m;
    sm_map renames = {.arena = &m->scratch};
    for (uint32_t i = 0; i < head->part.insts.count; i++) {
        const sm_inst *inst = head->part.insts.items[i];
        if (inst->op == SpvOpPhi) {
            sm_id value = sm_phi_value(m, inst, source);
            sm_map_put(&renames, inst->id,
                       sm_emit(&f->b, SpvOpCopyObject, inst->type, SM_OPERANDS(value)));
            continue;
        }
        if (inst->id)
            sm_map_put(&renames, inst->id, sm_take_id(&f->b));
        sm_copy_with_facts(f->s, f->b.place, inst, &renames);
    }
    return renames;
}

/* Returns the copy, which goes to the header instead of the body. */
static sm_inst *copy_test(sm_flow_builder *f, const sm_loop *loop, const loop_head *head,
                          const sm_map *renames)
{
    sm_inst *copy = sm_insert_renamed_copy(f->b.m, f->b.place, head->test, renames);
    sm_take_line(f->b.m, copy, NULL);
    sm_retarget(f->b.m, copy, head->body, loop->header->id);
    return copy;
}

/* The head's results keep their ids as phis, so that within an iteration each has the value that it
 * had, and facts about it stay true. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    loop_head head;
    sm_find_loop(m, t->header_block, &loop);
    find_head(m, &loop, &head);
    assert(head.test);
    const sm_inst *tester = sm_at(m, head.test->parent);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, loop.header);
    sm_close_loop(&f, &loop);
    const sm_inst *inner = sm_add_inner_merge(&f, &loop);

    const sm_inst *guard = sm_begin_new_block(&f, sm_before(loop.header));
    sm_divert_entrance(m, &loop, guard->id);
    sm_map at_top = copy_head(&f, &head, loop.preheader);
    sm_emit_selection_merge(&f, loop.merge->id);
    sm_retarget(m, copy_test(&f, &loop, &head, &at_top), inner->id, loop.merge->id);
    sm_reopen_block(&f, loop.latch);
    sm_map at_bottom = copy_head(&f, &head, loop.latch);
    copy_test(&f, &loop, &head, &at_bottom);
    sm_reopen_block(&f, tester);
    sm_emit_jump(&f, head.body);

    sm_inst_list outer = sm_phis_of(m, loop.merge), phis = sm_phis_of(m, inner);
    for (uint32_t i = 0; i < phis.count; i++) {
        sm_id value = sm_phi_value(m, phis.items[i], tester);
        sm_append_args(m, outer.items[i], SM_OPERANDS(sm_renamed(&at_top, value), guard->id));
        sm_set_phi_pair(m, phis.items[i], tester, sm_renamed(&at_bottom, value), loop.latch->id);
    }
    for (uint32_t i = 0; i < head.part.insts.count; i++) {
        if (head.part.insts.items[i]->id)
            sm_remove_names_and_decorations(m, head.part.insts.items[i]->id);
        sm_remove(m, head.part.insts.items[i]);
    }
    for (uint32_t i = head.part.insts.count; i--;) {
        const sm_inst *gone = head.part.insts.items[i];
        if (gone->id && sm_is_mentioned(m, gone->id))
            sm_add_phi(m, loop.header, gone->type, gone->id,
                       SM_OPERANDS(sm_renamed(&at_top, gone->id), guard->id,
                                   sm_renamed(&at_bottom, gone->id), loop.latch->id));
    }
}

static void propose(sm_proposer *p)
{
    sm_loop loop;
    loop_head head;
    if (sm_pick_loop(p, &loop) && !find_head(p->module, &loop, &head))
        SM_TRY(p, rotate_loop, .header_block = loop.header->id,
               .fresh_ids = sm_fresh_range(p, ids_needed(p->module, &loop, &head)));
}

SM_DEFINE_KIND(
    rotate_loop,
    .summary = "Moves a loop's test to the bottom, and guards the loop with a copy of it",
    SM_FRESH_RANGE,
    .next = {SM_KIND_merge_blocks, SM_KIND_extend_continue_construct,
             SM_KIND_replace_if_with_switch},
    .suits_wgsl = true);
