/* Describes a value or a local variable in NonSemantic.Shader.DebugInfo.100. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "analysis/calls.h"
#include "analysis/flow.h"
#include "ir/operands.h"
#include "morph/modern/needs.h"

typedef Sm__AddDebugVariable entry;

#define DEBUG(name) NonSemanticShaderDebugInfo100##name

enum {
    IDS = 34,
    MOST_OPERANDS = 9,
    /* Each keeps its block from being copied or moved to another function. */
    MOST_PER_VARIANT = 10,
    SOURCE_OF_FUNCTION = 4, /* among the operands of a DebugFunction */
};

typedef struct {
    sm_builder code;
    sm_id set, none, zero, one, name;
} describer;

static bool can_be_described(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    sm_id type = value->op == SpvOpVariable && sm_block_of(m, value)
                     ? sm_pointee_type(m, value->type)
                     : sm_type_of(m, value->id);
    return sm_is_plain_type(m, type) && sm_bit_width(m, type) == 32 && sm_lane_count(m, type) <= 4;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before), *value = sm_def(m, t->value_id);
    SM_NEED_IDS(t, IDS);
    SM_NEED(point && sm_can_insert_before(m, point), "nothing can go there");
    SM_NEED(value && can_be_described(m, value, 0), "it is no 32-bit value or local variable");
    SM_NEED(sm_is_available_before(m, value->id, point), "it is not available there");
    sm_for_children(import, m, sm_at(m, SM_IMPORTS))
        SM_NEED(!sm_is_debug_set(sm_ext_set_of(m, import->id)) || !sm_is_original(m, import),
                "the module has debug information of its own");
    return SM_ALL_FINE;
}

static sm_id emit_at(describer *d, sm_place place, uint32_t number, sm_operands operands)
{
    uint32_t words[2 + MOST_OPERANDS] = {d->set, number};
    for (uint32_t i = 0; i < operands.count; i++)
        words[2 + i] = operands.words[i];
    return sm_insert(d->code.m, place, SpvOpExtInst, d->none, sm_take_id(&d->code),
                     (sm_operands){words, 2 + operands.count})
        ->id;
}

static sm_id declare(describer *d, uint32_t number, sm_operands operands)
{
    return emit_at(d, sm_end_of_section(SM_DEBUG_INFO), number, operands);
}

static const sm_inst *compilation_unit(describer *d)
{
    sm_module *m = d->code.m;
    const sm_inst *source = sm_first(m, sm_at(m, SM_DEBUG_INFO));
    if (source)
        return sm_next(m, source);
    sm_id file = declare(d, DEBUG(DebugSource), SM_OPERANDS(d->name));
    sm_id four = sm_declare_word(&d->code, 4), glsl = sm_declare_word(&d->code, 2);
    return sm_def(m,
                  declare(d, DEBUG(DebugCompilationUnit), SM_OPERANDS(d->one, four, file, glsl)));
}

/* The DebugFunction that the function has, or gets. */
static const sm_inst *scope_of(describer *d, const sm_inst *function)
{
    sm_module *m = d->code.m;
    sm_for_uses(use, m, function->id)
        if (sm_is_debug_function_definition(m, use.user))
            return sm_def(m, sm_arg(m, use.user, 2));
    const sm_inst *unit = compilation_unit(d);
    sm_id source = sm_arg(m, unit, 4);
    sm_id type = declare(d, DEBUG(DebugTypeFunction), SM_OPERANDS(d->zero, d->none));
    sm_id scope = declare(
        d, DEBUG(DebugFunction),
        SM_OPERANDS(d->name, type, source, d->one, d->zero, unit->id, d->name, d->zero, d->one));
    emit_at(d, sm_before(sm_body_start(m, sm_entry_block(m, function))),
            DEBUG(DebugFunctionDefinition), SM_OPERANDS(scope, function->id));
    return sm_def(m, scope);
}

static sm_id describe_type(describer *d, sm_id type)
{
    const sm_module *m = d->code.m;
    uint32_t encoding = sm_component_op(m, type) == SpvOpTypeFloat ? DEBUG(Float)
                        : sm_is_signed_type(m, type)               ? DEBUG(Signed)
                                                                   : DEBUG(Unsigned);
    sm_id size = sm_declare_word(&d->code, 32), how = sm_declare_word(&d->code, encoding);
    sm_id scalar = declare(d, DEBUG(DebugTypeBasic), SM_OPERANDS(d->name, size, how, d->zero));
    if (sm_lane_count(m, type) == 1)
        return scalar;
    sm_id lanes = sm_declare_word(&d->code, sm_lane_count(m, type));
    return declare(d, DEBUG(DebugTypeVector), SM_OPERANDS(scalar, lanes));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before), *value = sm_def(m, t->value_id);
    describer d = {.code = sm_start_building(s, t->fresh_ids, point)};
    d.set = sm_import_non_semantic(&d.code, "NonSemantic.Shader.DebugInfo.100");
    d.none = sm_declare_once(&d.code, SpvOpTypeVoid, 0, SM_NO_OPERANDS);
    d.zero = sm_declare_word(&d.code, 0);
    d.one = sm_declare_word(&d.code, 1);
    d.name = sm_new_string(&d.code, "x");
    const sm_inst *function = scope_of(&d, sm_function_of(m, point));
    sm_id source = sm_arg(m, function, SOURCE_OF_FUNCTION), scope = function->id;
    if (t->in_lexical_block)
        scope = declare(&d, DEBUG(DebugLexicalBlock), SM_OPERANDS(source, d.one, d.zero, scope));
    bool is_variable = value->op == SpvOpVariable;
    sm_id type = describe_type(&d, is_variable ? sm_pointee_type(m, value->type) : value->type);
    sm_id variable = declare(&d, DEBUG(DebugLocalVariable),
                             SM_OPERANDS(d.name, type, source, d.one, d.zero, scope, d.zero));
    sm_id expression = declare(&d, DEBUG(DebugExpression), SM_NO_OPERANDS);
    emit_at(&d, sm_before(point), DEBUG(DebugScope), SM_OPERANDS(scope));
    if (t->with_line)
        emit_at(&d, sm_before(point), DEBUG(DebugLine),
                SM_OPERANDS(source, d.one, d.one, d.zero, d.zero));
    emit_at(&d, sm_before(point), is_variable ? DEBUG(DebugDeclare) : DEBUG(DebugValue),
            SM_OPERANDS(variable, value->id, expression));
}

static void propose(sm_proposer *p)
{
    if (!sm_may_have_extension(p, SM_FEATURE_NON_SEMANTIC) ||
        SM_TIMES_APPLIED(p, add_debug_variable) >= MOST_PER_VARIANT)
        return;
    const sm_inst *point = sm_pick_point(p);
    sm_site site = sm_chance(p, 50) ? SM_SITE_POINTER : SM_SITE_SCALAR;
    const sm_inst *value = point ? sm_pick_available(p, point, site, can_be_described, 0) : NULL;
    if (!value)
        return;
    bool in_lexical_block = sm_chance(p, 40), with_line = sm_chance(p, 50);
    SM_TRY(p, add_debug_variable, .insert_before = sm_describe(p->module, point),
           .value_id = value->id, .in_lexical_block = in_lexical_block, .with_line = with_line,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(add_debug_variable,
               .summary = "Describes a value or a variable with a DebugValue or DebugDeclare, in a "
                          "scope and on a line",
               SM_FRESH_RANGE);
