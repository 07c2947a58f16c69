#include "ir/decorations.h"
#include "morph/modern/needs.h"

typedef Sm__CopyLogically entry;

enum {
    MOST_LAYERS = 3,
    IDS_OF_LAYER = 7,
    MOST_TWINS = 4, /* of the value's own type, and those within it */
    OTHER_IDS = MOST_TWINS + 6,
    /* The bits of a layer. */
    IS_ARRAY = 1,
    IS_SECOND = 2,
};

static bool is_aggregate(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeStruct || sm_op_of(m, type) == SpvOpTypeArray;
}

static uint32_t ids_for(size_t layers)
{
    return OTHER_IDS + IDS_OF_LAYER * (uint32_t)layers;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_minor_version(m) >= 4, "OpCopyLogical needs SPIR-V 1.4");
    SM_NEED(t->n_layer <= MOST_LAYERS, "it has too many layers");
    SM_NEED_IDS(t, ids_for(t->n_layer));
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, sm_resolve_use(m, t->use)));
    sm_id type = sm_type_of(m, t->use->id_of_interest);
    sm_type_info summary = sm_type_summary(m, type);
    SM_NEED(t->n_layer || is_aggregate(m, type), "the value is no struct or array");
    SM_NEED(summary.leaves && summary.leaves <= SM_MOST_LEAVES && summary.depth <= SM_MOST_DEPTH,
            "the value is empty or too large");
    SM_NEED(!(summary.traits & ~(uint32_t)SM_TRAIT_LAYOUT), "the type is decorated");
    SM_NEED(!t->through_variable || !summary.traits, "a variable cannot have an explicit layout");
    return SM_ALL_FINE;
}

/* A second declaration of an aggregate and, while `spare` lasts, of those within it. */
static sm_id twin_of(sm_builder *b, sm_id type, uint32_t *spare)
{
    sm_module *m = b->m;
    if (!is_aggregate(m, type) || !*spare)
        return type;
    --*spare;
    const sm_inst *original = sm_def(m, type);
    sm_id *parts = sm_arena_new(&m->scratch, sm_id, original->arg_count);
    for (uint32_t i = 0; i < original->arg_count; i++)
        parts[i] = twin_of(b, sm_arg(m, original, i), spare);
    return sm_new_global(b, original->op, 0, (sm_operands){parts, original->arg_count});
}

/* The value beside a null, in a new struct or array. */
static sm_id wrap(sm_builder *b, sm_id value, uint32_t layer)
{
    sm_id inner = sm_type_of(b->m, value);
    sm_id second = layer & IS_ARRAY ? sm_declare_word(b, 2) : inner;
    sm_id outer = sm_new_global(b, layer & IS_ARRAY ? SpvOpTypeArray : SpvOpTypeStruct, 0,
                                SM_OPERANDS(inner, second));
    sm_id null = sm_declare_once(b, SpvOpConstantNull, inner, SM_NO_OPERANDS);
    return sm_emit(b, SpvOpCompositeConstruct, outer,
                   layer & IS_SECOND ? SM_OPERANDS(null, value) : SM_OPERANDS(value, null));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value);
    uint32_t layers = (uint32_t)t->n_layer, path[1 + MOST_LAYERS];
    for (uint32_t i = 0; i < layers; i++) {
        value = wrap(&b, value, t->layer[i]);
        path[layers - i] = (t->layer[i] & IS_SECOND) != 0;
    }
    uint32_t spare = MOST_TWINS + layers;
    sm_id twin = twin_of(&b, sm_type_of(m, value), &spare);
    value = sm_emit(&b, SpvOpCopyLogical, twin, SM_OPERANDS(value));
    if (t->through_variable) {
        sm_id variable = sm_new_local_variable(&b, sm_function_of(m, use.user), twin, 0);
        sm_emit_store(&b, variable, value);
        value = sm_emit_load(&b, variable);
    }
    path[0] = value;
    if (layers)
        value = sm_emit(&b, SpvOpCompositeExtract, sm_walk_type(m, twin, path + 1, layers),
                        (sm_operands){path, 1 + layers});
    if (sm_type_of(m, value) != type)
        value = sm_emit(&b, SpvOpCopyLogical, type, SM_OPERANDS(value));
    sm_set_arg(m, use.user, use.index, value);
}

static bool is_wanted(sm_module *m, const sm_inst *value, uint32_t must_be_aggregate)
{
    return must_be_aggregate ? is_aggregate(m, value->type) : value->parent != SM_GLOBALS;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    if (sm_minor_version(m) < 4)
        return;
    sm_use use = sm_pick_operand(p, is_wanted, true);
    uint32_t layers = use.user ? sm_below(p, 2) : sm_between(p, 1, MOST_LAYERS);
    if (!use.user && !(use = sm_pick_operand(p, is_wanted, false)).user)
        return;
    uint32_t *layer = sm_new_words(p, MOST_LAYERS);
    for (uint32_t i = 0; i < layers; i++)
        layer[i] = sm_below(p, 4);
    SM_TRY(p, copy_logically, .use = sm_describe_use(m, use.user, use.index), .n_layer = layers,
           .layer = layer, .through_variable = sm_chance(p, 40),
           .fresh_ids = sm_fresh_range(p, ids_for(layers)));
}

SM_DEFINE_KIND(copy_logically,
               .summary = "Sends a value through a twin of its type, or of an aggregate around it, "
                          "with OpCopyLogical",
               SM_FRESH_RANGE);
