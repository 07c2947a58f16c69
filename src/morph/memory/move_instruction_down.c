#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "morph/define.h"
#include "morph/memory/access.h"

typedef Sm__MoveInstructionDown entry;

/* How spirv-fuzz classes an instruction. */
typedef struct {
    enum {
        UNCLASSED,
        SIMPLE,
        ACCESS,
        BARRIER,
    } sort;
    sm_id read, written; /* the pointers or images that an access uses, or 0 */
} footprint;

static footprint glsl_footprint(const sm_module *m, const sm_inst *inst)
{
    uint32_t number = sm_arg(m, inst, 1);
    if (number == GLSLstd450Modf || number == GLSLstd450Frexp)
        return (footprint){ACCESS, .written = sm_arg(m, inst, 3)};
    if (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset)
        return (footprint){ACCESS, .read = sm_arg(m, inst, 2)};
    return (footprint){.sort = number >= GLSLstd450Round && number <= GLSLstd450NClamp ? SIMPLE
                                                                                       : UNCLASSED};
}

static bool reads_image(uint32_t op)
{
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead) ||
           (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
           op == SpvOpImageSparseRead;
}

static footprint footprint_of(const sm_module *m, const sm_inst *inst)
{
    uint32_t op = inst->op;
    sm_id first = sm_arg(m, inst, 0);
    if (op == SpvOpNop || (sm_is_pure_op(op) && op != SpvOpArrayLength && op != SpvOpPtrEqual &&
                           op != SpvOpPtrNotEqual))
        return (footprint){.sort = SIMPLE};
    if (op == SpvOpLoad || op == SpvOpAtomicLoad || reads_image(op))
        return (footprint){ACCESS, .read = first};
    if (op == SpvOpStore || op == SpvOpImageWrite || op == SpvOpAtomicStore ||
        op == SpvOpAtomicFlagClear)
        return (footprint){ACCESS, .written = first};
    if (op == SpvOpCopyMemory)
        return (footprint){ACCESS, sm_arg(m, inst, 1), first};
    if (sm_is_atomic_op(op) || op == SpvOpAtomicFlagTestAndSet)
        return (footprint){ACCESS, first, first};
    if (op == SpvOpExtInst && sm_ext_set_of(m, first) == SM_SET_GLSL)
        return glsl_footprint(m, inst);
    bool is_barrier =
        op == SpvOpMemoryBarrier || op == SpvOpControlBarrier || op == SpvOpMemoryNamedBarrier;
    return (footprint){.sort = is_barrier ? BARRIER : UNCLASSED};
}

/* How sure it is that the order of two accesses cannot matter. */
static sm_trust independence(const sm_facts *facts, sm_id first, sm_id second)
{
    if (!first || !second)
        return SM_TRUSTED;
    return SM_MAX(sm_claim_on(facts, SM_POINTEE_IRRELEVANT, first),
                  sm_claim_on(facts, SM_POINTEE_IRRELEVANT, second));
}

static bool uses_result(const sm_module *m, const sm_inst *user, const sm_inst *inst)
{
    for (uint32_t i = 0; inst->id && i < user->arg_count; i++)
        if (sm_arg(m, user, i) == inst->id && sm_arg_is_id(m, user, i))
            return true;
    return false;
}

static bool may_be_volatile(sm_module *m, const sm_inst *inst, footprint access)
{
    if (reads_image(inst->op) || inst->op == SpvOpImageWrite)
        return inst->op == SpvOpImageRead || inst->op == SpvOpImageWrite;
    return (inst->op != SpvOpExtInst && sm_needs_its_memory_operands(m, inst)) ||
           (access.read && sm_pointer_may_be_volatile(m, access.read)) ||
           (access.written && sm_pointer_may_be_volatile(m, access.written));
}

static sm_verdict check_accesses(sm_state *s, const sm_inst *first, footprint a,
                                 const sm_inst *second, footprint b)
{
    sm_module *m = &s->module;
    SM_NEED(a.sort == ACCESS && b.sort == ACCESS, "a barrier, or an unclassed instruction, is met");
    sm_trust of_writes = independence(&s->facts, a.written, b.written);
    sm_trust of_reads = SM_MIN(independence(&s->facts, a.read, b.written),
                               independence(&s->facts, a.written, b.read));
    SM_NEED((a.written && b.written && of_writes) || (of_reads && (a.read || b.read)),
            "the two may touch the same memory");
    if (sm_deadness_at(&s->facts, m, first) == SM_TRUSTED)
        return SM_ALL_FINE;

    /* A copy into irrelevant memory may read whatever it likes. */
    bool only_feeds_irrelevant = a.written && b.written && of_writes == SM_TRUSTED;
    SM_UNSOUND_IF(!of_writes, "both may write the same memory");
    SM_UNSOUND_IF(of_writes != SM_TRUSTED || (of_reads != SM_TRUSTED && !only_feeds_irrelevant),
                  "it relies on an untrusted fact");
    SM_UNSOUND_IF(sm_is_atomic_op(first->op) || sm_is_atomic_op(second->op),
                  "an atomic may order the accesses around it");
    SM_UNSOUND_IF(may_be_volatile(m, first, a) && may_be_volatile(m, second, b),
                  "volatile accesses must keep their order");
    return SM_ALL_FINE;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *first = sm_resolve(m, t->instruction);
    footprint a = first ? footprint_of(m, first) : (footprint){0};
    SM_NEED(a.sort != UNCLASSED, "there is no such instruction of a class that moves");
    const sm_inst *second = sm_next(m, first);
    SM_NEED(second && second->next && sm_can_insert_before(m, sm_next(m, second)),
            "nothing can be inserted after the next instruction");
    SM_NEED(!uses_result(m, second, first), "the next instruction uses its result");
    footprint b = footprint_of(m, second);
    if (a.sort != SIMPLE && b.sort != SIMPLE)
        SM_PASS_ON(check_accesses(s, first, a, second, b));

    SM_UNSOUND_IF((sm_effects_of(m, first) | sm_effects_of(m, second)) & SM_EFFECT_UNMODELLED,
                  "we have no model of one of the two");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_resolve(m, t->instruction);
    sm_move(m, inst, sm_after(sm_next(m, inst)));
}

static void propose(sm_proposer *p)
{
    enum {
        MOST_STEPS = 4
    };
    sm_module *m = p->module;
    const sm_inst *inst = sm_pick(p, SM_SITE_INSTRUCTION);
    for (uint32_t steps = sm_between(p, 1, MOST_STEPS); inst && steps; steps--) {
        const sm_inst *next = sm_next(m, inst);
        if (!next || !next->next || inst->op == SpvOpVariable || uses_result(m, next, inst) ||
            !SM_TRY(p, move_instruction_down, .instruction = sm_describe(m, inst)))
            return;
    }
}

SM_DEFINE_KIND(move_instruction_down, .summary = "Exchanges an instruction with the next");
