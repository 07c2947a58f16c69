#include "shader/donors.h"

#include <stdatomic.h>
#include <string.h>

struct sm_donor_slot {
    sm_shader shader;
    sm_donor donor;
    atomic_bool is_surveyed;
};

static void pass_over(const sm_donor_pool *pool, const sm_error *why)
{
    sm_warn(pool->warnings, "passing over the donor %s", why->message);
}

static bool has_code(const sm_shader *shader, sm_error *why)
{
    const sm_module *m = &shader->state.module;
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        if (sm_entry_block(m, function))
            return true;
    return sm_fail_input(why, "%s: it has no function with a body", shader->name);
}

static void add_module(sm_donor_pool *pool, const char *name, const sm_bytes *bytes)
{
    sm_donor_slot *slot = sm_allocate(sizeof *slot);
    sm_error why;
    if (sm_shader_read(&slot->shader, name, bytes, &why) && has_code(&slot->shader, &why)) {
        sm_vector_push(&pool->slots, slot);
        return;
    }
    pass_over(pool, &why);
    sm_shader_free(&slot->shader);
    free(slot);
}

static bool add_file(sm_donor_pool *pool, const char *path, sm_error *error)
{
    sm_bytes bytes = {0};
    bool ok = sm_read_file(path, &bytes, error);
    if (ok)
        add_module(pool, path, &bytes);
    sm_vector_free(&bytes);
    return ok;
}

static bool add_lines(sm_donor_pool *pool, const char *path, char *text, sm_error *error)
{
    uint32_t number = 1;
    for (char *line; (line = strsep(&text, "\n")); number++) {
        /* Splitting at carriage returns too serves CRLF. */
        for (char *name; (name = strsep(&line, pool->splits_at_blanks ? "\r \t" : "\r"));)
            if (name[strspn(name, " \t")] && !add_file(pool, name, error))
                return sm_fail_within(error, "%s: line %u: the donor '%s'", path, number, name);
    }
    return true;
}

bool sm_add_donor_list(sm_donor_pool *pool, const char *path, sm_error *error)
{
    sm_bytes text = {0};
    bool ok = sm_read_file(path, &text, error);
    if (ok && memchr(text.items, 0, text.count))
        ok = sm_fail_input(
            error, "%s: not a list of donors: it is binary or UTF-16, not UTF-8 text", path);
    if (ok) {
        sm_vector_push(&text, 0);
        ok = add_lines(pool, path,
                       (char *)text.items + sm_byte_order_mark_size(text.items, text.count), error);
    }
    sm_vector_free(&text);
    return ok;
}

bool sm_add_donors(sm_donor_pool *pool, const char *path, sm_error *error)
{
    if (!sm_is_directory(path))
        return sm_is_named_as_module(path) ? add_file(pool, path, error)
                                           : sm_add_donor_list(pool, path, error);
    sm_arena arena = {0};
    sm_paths paths = {0};
    bool ok = sm_find_modules(path, &arena, &paths, pool->warnings, error);
    if (ok && !paths.count)
        sm_warn(pool->warnings, "%s: no .spv or .spvasm file to be a donor", path);
    for (uint32_t i = 0; i < paths.count; i++)
        if (!add_file(pool, paths.items[i], error))
            pass_over(pool, error);
    sm_arena_free(&arena);
    return ok;
}

void sm_add_donor_corpus(sm_donor_pool *pool, const sm_corpus *corpus)
{
    for (uint32_t i = 0; i < corpus->count; i++) {
        const sm_shader *shader = &corpus->items[i];
        sm_donor_slot *slot = sm_allocate(sizeof *slot);
        sm_module_copy(&slot->shader.state.module, &shader->state.module);
        sm_survey_donor(&slot->donor, &slot->shader.state, &slot->shader.arena);
        slot->is_surveyed = true;
        sm_vector_push(&pool->slots, slot);
    }
}

/* Layouts, and much else that Vulkan restricts, are left behind by a donation. */
static void survey(const sm_donor_pool *pool, sm_donor_slot *slot)
{
    sm_shader *shader = &slot->shader;
    sm_environment lax = {.universal = true, .relaxed[SM_SKIP_BLOCK_LAYOUT] = true};
    sm_error why;
    if (!sm_shader_validate(shader, lax, &why)) {
        pass_over(pool, &why);
    } else if (!sm_survey_donor(&slot->donor, &shader->state, &shader->arena)) {
        sm_error_set(&why, SM_ERROR_INPUT,
                     "%s: each function has over %d instructions, or returns a pointer or handle",
                     shader->name, SM_MOST_DONATED_INSTRUCTIONS);
        pass_over(pool, &why);
    }
}

static const sm_donor *get_donor(void *context, uint32_t index)
{
    sm_donor_pool *pool = context;
    sm_donor_slot *slot = pool->slots.items[index];
    if (!slot->is_surveyed) {
        pthread_mutex_lock(&pool->lock);
        if (!slot->is_surveyed)
            survey(pool, slot);
        slot->is_surveyed = true;
        pthread_mutex_unlock(&pool->lock);
    }
    return slot->donor.functions.count ? &slot->donor : NULL;
}

sm_donors sm_donors_of(sm_donor_pool *pool)
{
    return (sm_donors){pool->slots.count, get_donor, pool};
}

void sm_donor_pool_free(sm_donor_pool *pool)
{
    for (uint32_t i = 0; i < pool->slots.count; i++) {
        sm_shader_free(&pool->slots.items[i]->shader);
        free(pool->slots.items[i]);
    }
    sm_vector_free(&pool->slots);
}
