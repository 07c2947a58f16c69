#include "morph/control/dead_exit.h"

#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "ir/features.h"
#include "morph/define.h"
#include "morph/hazards.h"

static const char *why_not_phi_values(sm_module *m, sm_dead_exit exit)
{
    if (sm_sole_successor(m, exit.from) == exit.to)
        return exit.phi_values.count ? "the edge exists, so it takes no phi values" : NULL;
    uint32_t used = 0;
    sm_for_phis(phi, m, exit.to) {
        sm_id value = used < exit.phi_values.count ? exit.phi_values.words[used++] : 0;
        if (sm_type_of(m, value) != phi->type || phi->arg_count > SM_MAX_ARGS - 2 ||
            !sm_is_available_before(m, value, sm_terminator(m, exit.from)))
            return "a phi has no available value of its type";
    }
    return NULL;
}

/* Which pointers or handles a phi may mix is restricted, so it gets none that it lacks. */
static bool adds_special_phi_value(sm_module *m, sm_dead_exit exit)
{
    uint32_t used = 0;
    sm_for_phis(phi, m, exit.to) {
        if (used == exit.phi_values.count)
            break;
        sm_id value = exit.phi_values.words[used++];
        bool allowed = sm_is_plain_type(m, phi->type);
        for (uint32_t i = 0; !allowed && i < phi->arg_count; i += 2)
            allowed = sm_arg(m, phi, i) == value;
        if (!allowed)
            return true;
    }
    return false;
}

sm_verdict sm_check_dead_exit(sm_state *s, sm_dead_exit exit)
{
    sm_module *m = &s->module;
    SM_NEED(sm_guard_constant(&s->facts, m, exit.guard_value), "the guard constant is missing");
    SM_NEED(sm_is_reachable(m, exit.to), "the target is unreachable");
    SM_INAPPLICABLE_FOR(why_not_phi_values(m, exit));
    SM_NEED(sm_side_exit_keeps_dominance(m, exit.from, exit.to),
            "a definition would no longer dominate its use");

    SM_UNSOUND_IF(sm_sole_successor(m, exit.from) == exit.to && sm_forbids_equal_targets(m),
                  "the module does not allow a branch with two equal targets");
    SM_UNSOUND_IF(adds_special_phi_value(m, exit), "a phi would gain another pointer or handle");
    return SM_ALL_FINE;
}

void sm_apply_dead_exit(sm_state *s, sm_dead_exit exit)
{
    sm_module *m = &s->module;
    sm_guard guard = {sm_guard_constant(&s->facts, m, exit.guard_value), exit.guard_value};
    sm_add_side_exit(m, exit.from, guard, exit.to, exit.phi_values.words);
    sm_mark_use(m, sm_terminator(m, exit.from), 0);
}

sm_inst *sm_pick_exit_source(sm_proposer *p)
{
    for (int tries = 0; tries < 3; tries++) {
        sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
        if (block && sm_sole_successor(p->module, block))
            return block;
    }
    return NULL;
}

sm_dead_exit sm_propose_dead_exit(sm_proposer *p, sm_inst *from, sm_inst *to)
{
    sm_module *m = p->module;
    bool guard_value = sm_chance(p, 50);
    sm_supply_bool(p, guard_value, SM_RELEVANT_CONSTANT);
    sm_id_list values = {0};
    if (sm_sole_successor(m, from) != to) {
        sm_for_phis(phi, m, to) {
            sm_id value = sm_supply_value(p, sm_terminator(m, from), phi->type);
            sm_list_push(&m->scratch, &values, value);
        }
    }
    return (sm_dead_exit){from, to, guard_value, {values.items, values.count}};
}
