/* A function's branches. These need no analysis: they are read off terminators and use lists.
 * Blocks are their OpLabel instructions. Merge and continue declarations are not edges. */
#ifndef SM_ANALYSIS_CFG_H
#define SM_ANALYSIS_CFG_H

#include "ir/operands.h"

/* A block at the other end of an edge. One that several edges reach comes up several times. */
typedef struct {
    sm_inst *block;
    const sm_inst *branch;
    uint32_t next;
} sm_edge;

static inline sm_edge sm_successors(const sm_module *m, const sm_inst *block)
{
    const sm_inst *exit = sm_terminator(m, block);
    uint32_t first_target = exit->op == SpvOpBranch ? 0 : 1;
    return (sm_edge){NULL, exit, sm_is_branch(exit->op) ? first_target : exit->arg_count};
}

static inline bool sm_next_successor(const sm_module *m, sm_edge *edge)
{
    while (edge->next < edge->branch->arg_count) {
        uint32_t index = edge->next++;
        if (sm_arg_is_id(m, edge->branch, index) &&
            (edge->block = sm_def_as(m, sm_arg(m, edge->branch, index), SpvOpLabel)))
            return true;
    }
    return false;
}

static inline sm_edge sm_predecessors(const sm_module *m, const sm_inst *block)
{
    return (sm_edge){.next = sm_id_entry(m, block->id).first_use};
}

static inline bool sm_next_predecessor(const sm_module *m, sm_edge *edge)
{
    while (edge->next) {
        sm_use use = sm_use_at(m, edge->next);
        edge->next = use.next;
        if (sm_is_branch(use.user->op)) {
            edge->branch = use.user;
            edge->block = sm_at(m, use.user->parent);
            return true;
        }
    }
    return false;
}

#define sm_for_successors(edge, m, from) \
    for (sm_edge edge = sm_successors(m, from); sm_next_successor(m, &edge);)
#define sm_for_predecessors(edge, m, to) \
    for (sm_edge edge = sm_predecessors(m, to); sm_next_predecessor(m, &edge);)

/* `inst`, or the first after it that is not of the older debug-info sets. Those may stand among a
 * block's phis and variables. */
static inline sm_inst *sm_past_debug_info(const sm_module *m, const sm_inst *inst)
{
    while (inst->op == SpvOpExtInst && sm_is_old_debug_set(sm_ext_set_of(m, sm_arg(m, inst, 0))))
        inst = sm_at(m, inst->next);
    return sm_at(m, inst->self);
}

/* Whether the instruction is, or comes before, one of its block's phis or variables. */
static inline bool sm_is_in_prologue(const sm_module *m, const sm_inst *inst)
{
    uint32_t op = sm_past_debug_info(m, inst)->op;
    return op == SpvOpPhi || op == SpvOpVariable;
}

#define sm_for_phis(phi, m, block)                                                            \
    for (sm_inst *phi = sm_past_debug_info(m, sm_at(m, (block)->first)); phi->op == SpvOpPhi; \
         phi = sm_past_debug_info(m, sm_at(m, phi->next)))

/* The target, if the block ends with OpBranch. */
sm_inst *sm_sole_successor(const sm_module *m, const sm_inst *block);
/* The source, if exactly one edge leads to the block. */
sm_inst *sm_sole_predecessor(const sm_module *m, const sm_inst *block);

/* An edge that a branch names twice counts twice. */
uint32_t sm_incoming_edge_count(const sm_module *m, const sm_inst *block);

/* Each source once, in layout order. */
sm_inst_list sm_distinct_predecessors(sm_module *m, const sm_inst *block);

/* Parameters, blocks or instructions of one function. */
void sm_sort_in_layout_order(sm_module *m, sm_inst_list *list);

/* The block that the id labels or is defined in, or NULL. */
sm_inst *sm_block_named_by(const sm_module *m, sm_id id);

/* The OpLoopMerge, if the block is a loop header. */
sm_inst *sm_loop_merge_of(const sm_module *m, const sm_inst *block);
bool sm_is_merge_block(const sm_module *m, const sm_inst *block);
bool sm_is_continue_target(const sm_module *m, const sm_inst *block);

/* The blocks that a merge instruction names. */
static inline sm_inst *sm_merge_block(const sm_module *m, const sm_inst *merge)
{
    return sm_def(m, sm_arg(m, merge, 0));
}

static inline sm_inst *sm_continue_target(const sm_module *m, const sm_inst *loop_merge)
{
    return sm_def(m, sm_arg(m, loop_merge, 1));
}

/* The block's merge instruction if it has one, otherwise its terminator. */
sm_inst *sm_block_tail(const sm_module *m, const sm_inst *block);
/* The block's first instruction after its phis and variables. */
sm_inst *sm_body_start(const sm_module *m, const sm_inst *block);

/* The operand that holds a phi's value for `parent`, or `arg_count` if there is none. */
uint32_t sm_phi_operand_for(const sm_module *m, const sm_inst *phi, const sm_inst *parent);

/* Where an operand is needed: at its user or, for a phi, at the tail of the paired parent. */
sm_inst *sm_point_of_use(const sm_module *m, sm_inst *user, uint32_t index);

/* The blocks that it branches to or that its merge instruction names, with repeats. */
sm_inst_list sm_structural_successors(sm_module *m, const sm_inst *block);

#endif
