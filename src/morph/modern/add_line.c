#include "morph/modern/needs.h"
#include "morph/modern/odd_text.h"

typedef Sm__AddLine entry;

enum {
    LONGEST_RUN = 16
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_resolve(m, t->first), "there is no such instruction");
    SM_NEED(t->count && t->count <= LONGEST_RUN, "it covers no instructions, or too many");
    SM_NEED(sm_text_of_points(m, SM_LIST_OF(t, file_code_point)), "the file cannot be spelt");
    return SM_ALL_FINE;
}

/* The writer puts an OpLine or OpNoLine wherever the line in force changes. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_builder b = sm_start_building(s, t->fresh_ids, NULL);
    sm_id file = sm_new_string(&b, sm_text_of_points(m, SM_LIST_OF(t, file_code_point)));
    const sm_inst *line = sm_insert(m, sm_end_of_section(SM_MARKERS), SpvOpLine, 0, 0,
                                    SM_OPERANDS(file, t->line, t->column));
    sm_inst *inst = sm_resolve(m, t->first);
    for (uint32_t left = t->count; inst && left; inst = sm_next(m, inst), left--)
        inst->line = line->self;
}

static void propose(sm_proposer *p)
{
    static const uint32_t numbers[] = {0, 1, 2, 7, 100, 65536, INT32_MAX, UINT32_MAX};
    sm_module *m = p->module;
    const sm_inst *first =
        sm_chance(p, 50)
            ? sm_pick(p, SM_SITE_INSTRUCTION)
            : SM_PICK_OP(p, SpvOpPhi, SpvOpVariable, SpvOpLoopMerge, SpvOpSelectionMerge,
                         SpvOpFunctionCall, SpvOpReturn, SpvOpReturnValue, SpvOpKill, SpvOpBranch);
    if (!first)
        return;
    uint32_t count = sm_chance(p, 50) ? 1 : sm_between(p, 2, LONGEST_RUN);
    uint32_t line = sm_one_of(p, numbers), column = sm_one_of(p, numbers);
    sm_operands file = sm_draw_odd_path(p);
    SM_TRY(p, add_line, .first = sm_describe(m, first), .count = count, .line = line,
           .column = column, .n_file_code_point = file.count,
           .file_code_point = (uint32_t *)file.words, .fresh_ids = sm_fresh_range(p, 1));
}

SM_DEFINE_KIND(add_line,
               .summary = "Puts instructions, even phis and merges, between OpLine and OpNoLine",
               SM_FRESH_RANGE, .suits_wgsl = true);
