/* Replaces the names of ids, members and entry points. */
#include <string.h>

#include "base/text.h"
#include "ir/operands.h"
#include "pipeline/reserved.h"
#include "pipeline/transform.h"

enum {
    EVERY_NAME = SM_LANGUAGE_COUNT
};

static const char *const languages[] = {"glsl", "hlsl", "msl", NULL};

typedef struct {
    uint32_t language;
    json_t *names; /* if the new names are given */
} configuration;

/* Where the name starts, or 0 if it has none. */
static uint32_t name_word(const sm_inst *inst)
{
    return inst->op == SpvOpName                                        ? 1
           : inst->op == SpvOpMemberName || inst->op == SpvOpEntryPoint ? 2
                                                                        : 0;
}

static const char *name_of(const sm_module *m, const sm_inst *inst)
{
    return sm_string_arg(m, inst, name_word(inst));
}

static sm_inst_list list_named(sm_module *m)
{
    sm_inst_list named = {0};
    for (sm_section section = SM_ENTRY_POINTS; section <= SM_NAMES; section++)
        sm_for_children(inst, m, sm_at(m, section))
            if (name_word(inst) && *name_of(m, inst))
                sm_list_push(&m->scratch, &named, inst);
    return named;
}

static bool is_chosen(const configuration *c, const char *name)
{
    if (c->names)
        return json_object_get(c->names, name);
    return c->language == EVERY_NAME || sm_is_reserved((sm_language)c->language, name);
}

static json_t *next_symbol(const json_t *taken, uint32_t *serial)
{
    for (;;) {
        json_t *symbol =
            *serial ? json_sprintf("tint_symbol_%u", *serial) : json_string("tint_symbol");
        ++*serial;
        if (!json_object_get(taken, json_string_value(symbol)))
            return symbol;
        json_decref(symbol);
    }
}

/* `taken` gets every name that there will be: true for one that stays, false for a new one. */
static bool choose_names(sm_transforming *t, const configuration *c, sm_inst_list named,
                         json_t *taken, json_t *map)
{
    for (uint32_t i = 0; i < named.count; i++)
        if (!is_chosen(c, name_of(t->m, named.items[i])))
            json_object_set_nocheck(taken, name_of(t->m, named.items[i]), json_true());
    for (uint32_t i = 0, serial = 0; i < named.count; i++) {
        const char *name = name_of(t->m, named.items[i]);
        if (!is_chosen(c, name) || json_object_get(map, name))
            continue;
        json_t *symbol =
            c->names ? json_copy(json_object_get(c->names, name)) : next_symbol(taken, &serial);
        if (json_object_set_new(map, name, symbol) != 0)
            return sm_fail_input(
                t->error, "a name of %%%u is not UTF-8",
                sm_arg(t->m, named.items[i], named.items[i]->op == SpvOpEntryPoint));
        if (json_object_get(taken, json_string_value(symbol)))
            return sm_fail_input(t->error, "two names would become '%s'",
                                 json_string_value(symbol));
        json_object_set(taken, json_string_value(symbol), json_false());
    }
    return true;
}

/* Its Kernel instructions repeat the names of the entry points. */
static bool has_kernel_reflection(const sm_module *m)
{
    sm_for_children(import, m, sm_at(m, SM_IMPORTS))
        if (sm_starts_with(sm_string_arg(m, import, 0), "NonSemantic.ClspvReflection."))
            return true;
    return false;
}

static bool rename_one(sm_transforming *t, sm_inst *inst, const char *name)
{
    sm_module *m = t->m;
    if (inst->op == SpvOpEntryPoint && has_kernel_reflection(m))
        return sm_fail_input(t->error,
                             "the entry point '%.40s' must keep its name, which "
                             "NonSemantic.ClspvReflection repeats",
                             name_of(m, inst));
    uint32_t start = name_word(inst), end = sm_word_of_operand(m, inst, start + 1);
    sm_operands operands =
        sm_operands_with_string(m, (sm_operands){sm_args(m, inst), start}, name,
                                (sm_operands){sm_args(m, inst) + end, inst->arg_count - end});
    if (operands.count > SM_MAX_ARGS)
        return sm_fail_input(t->error, "the name '%.40s' makes an instruction too long", name);
    t->changes += strcmp(name, name_of(m, inst)) != 0;
    sm_rewrite(m, inst, inst->op, operands);
    return true;
}

/* The host knows only the names that the pipeline was given. */
static void tell_host(sm_host_changes *host, json_t *map, const json_t *taken)
{
    json_t *merged = json_object(), *value;
    const char *key;
    json_object_foreach(host->names, key, value)
    {
        const char *name = json_string_value(value);
        json_t *renamed = json_object_get(map, name);
        if (renamed || json_is_true(json_object_get(taken, name)))
            json_object_set(merged, key, renamed ? renamed : value);
        json_object_del(map, name);
    }
    json_object_update_missing(merged, map);
    json_decref(host->names);
    host->names = merged;
}

static bool apply(sm_transforming *t, const void *config)
{
    sm_inst_list named = list_named(t->m);
    json_t *taken = json_object(), *map = json_object();
    bool ok = choose_names(t, config, named, taken, map);
    for (uint32_t i = 0; ok && i < named.count; i++) {
        const char *name = json_string_value(json_object_get(map, name_of(t->m, named.items[i])));
        ok = !name || rename_one(t, named.items[i], name);
    }
    tell_host(t->host, map, taken);
    json_decref(taken);
    json_decref(map);
    return ok;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    (void)arena;
    configuration *c = config;
    const char *key;
    json_t *value, *reserved = json_object_get(json, "reserved");
    *c = (configuration){EVERY_NAME, json_object_get(json, "names")};
    if (c->names && (reserved || !json_is_object(c->names)))
        return sm_fail_input(error, "\"names\" must be an object, and excludes \"reserved\"");
    json_object_foreach(c->names, key, value)
    {
        if (!json_string_length(value))
            return sm_fail_input(error, "the new name of '%s' must be a string, and not empty",
                                 key);
    }
    return sm_choice_from_json(reserved, "reserved", languages, &c->language, error);
}

static bool draw(sm_drawing *d, json_t *json)
{
    uint32_t language = sm_random_below(&d->random, 4 * SM_LANGUAGE_COUNT);
    if (language < SM_LANGUAGE_COUNT)
        json_object_set_new(json, "reserved", json_string(languages[language]));
    return d->is_wild || !has_kernel_reflection(d->m);
}

const sm_transform sm_rename_transform = {
    "rename", " reserved names", sizeof(configuration), parse, apply, draw};
