#include "cli/helper/serve.h"

#include <stdio.h>
#include <sys/resource.h>

#include "ir/binary.h"
#include "mutate/helper.h"
#include "process/message.h"
#include "shader/donors.h"

typedef struct {
    sm_helper_tools tools;
    sm_environment environment;
    const char *argument;
    sm_words module, result;
    sm_text answer;
    sm_error error;
    sm_arena arena;
} server;

static bool validate(server *s)
{
    sm_shader shader = {0};
    sm_bytes bytes = {(uint8_t *)s->module.items, .count = s->module.count * 4};
    bool ok = sm_shader_read(&shader, "the module", &bytes, &s->error) &&
              sm_shader_validate(&shader, s->environment, &s->error) &&
              (!s->tools.object || !s->tools.object(&s->module) ||
               sm_fail_input(&s->error, "the module: it is objected to"));
    if (ok)
        sm_describe_environment(shader.environment, &s->answer);
    sm_shader_free(&shader);
    return ok;
}

static void take_module(void *context, const uint32_t *words, size_t count)
{
    sm_vector_append(&((server *)context)->result, words, count);
}

static void take_message(void *context, const char *message)
{
    sm_text *answer = &((server *)context)->answer;
    sm_text_format(answer, "%s%s", answer->count ? "\n" : "", message);
}

static bool optimise(server *s)
{
    if (!s->tools.run_pass(s->environment.name, s->argument, s->module.items, s->module.count,
                           (sm_optimiser_sink){take_module, take_message, s}))
        return sm_fail_input(&s->error, "it fails: %s", sm_text_string(&s->answer));
    if (s->result.count < SM_HEADER_WORDS)
        return sm_fail_input(&s->error, "it gives no module");
    s->answer.count = 0;
    if (!sm_same_words(&s->result, &s->module))
        sm_text_add(&s->answer, "changed");
    return true;
}

static bool load_donors(server *s)
{
    sm_donor_pool pool = sm_new_donor_pool((sm_warnings){take_message, s});
    pool.splits_at_blanks = true;
    bool ok = sm_add_donors(&pool, s->argument, &s->error);
    sm_donors donors = sm_donors_of(&pool);
    for (uint32_t i = 0; ok && i < donors.count; i++) {
        const sm_donor *donor = donors.get(donors.context, i);
        if (!donor)
            continue;
        sm_module_write(donor->module, &s->module);
        sm_vector_push(&s->result, s->module.count);
        sm_vector_append(&s->result, s->module.items, s->module.count);
    }
    sm_donor_pool_free(&pool);
    return ok;
}

static bool run_errand(server *s, sm_errand errand)
{
    switch (errand) {
    case SM_VALIDATE:
        return validate(s);
    case SM_OPTIMISE:
        return optimise(s);
    case SM_LOAD_DONORS:
        return load_donors(s);
    default:
        return strcmp(s->argument, SM_VERSION) == 0 ||
               sm_fail_input(&s->error, "spvmorph-helper is of release %s, and the mutators of %s",
                             SM_VERSION, s->argument);
    }
}

static void answer(void *context, const sm_bytes *request, sm_bytes *reply)
{
    server *s = context;
    sm_unpacker from = sm_start_unpacking(request);
    sm_errand errand;
    sm_unpack(&from, errand);
    const char *environment = sm_unpack_string(&from);
    s->argument = sm_unpack_string(&from);
    sm_unpack_vector(&from, &s->module);
    s->result.count = s->answer.count = 0;
    sm_arena_reset(&s->arena);
    uint8_t is_done = sm_parse_environment(environment, &s->arena, &s->environment, &s->error) &&
                      run_errand(s, errand);
    sm_pack(reply, is_done);
    sm_pack_string(reply, is_done ? sm_text_string(&s->answer) : s->error.message);
    sm_pack_vector(reply, &s->result);
}

int sm_serve_mutators(sm_helper_tools tools)
{
    /* Its crashes are expected, and a core file might be taken for the target's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    server s = {.tools = tools};
    bool ok = sm_serve_requests(answer, &s, &s.error);
    if (!ok)
        fprintf(stderr, "spvmorph-helper: %s\n", s.error.message);
    sm_vector_free(&s.module);
    sm_vector_free(&s.result);
    sm_vector_free(&s.answer);
    sm_arena_free(&s.arena);
    return ok ? 0 : 2;
}
