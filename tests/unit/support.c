#include "support.h"

#include <string.h>

void require(bool ok, const sm_error *error)
{
    if (!ok)
        fail_msg("%s", error->message);
}

sm_shader shader_from_text(const char *assembly)
{
    sm_shader shader = {0};
    sm_error error;
    sm_bytes text = {(uint8_t *)assembly, (uint32_t)strlen(assembly), 0};
    require(sm_shader_read(&shader, "test.spvasm", &text, &error) &&
                sm_shader_validate(&shader, (sm_environment){0}, &error),
            &error);
    return shader;
}

static void fail_on_warning(void *context, const char *message)
{
    (void)context;
    fail_msg("%s", message);
}

sm_corpus all_shaders(void)
{
    sm_corpus corpus = {0};
    sm_error error;
    sm_load_options options = {.warnings = {fail_on_warning, NULL}};
    require(sm_corpus_add_built_in(&corpus, options, &error) &&
                sm_corpus_add_path(&corpus, MODULES, options, &error) &&
                sm_corpus_add_path(&corpus, MODULES "/../../modules", options, &error),
            &error);
    return corpus;
}

void assert_same_words(const sm_words *actual, const sm_words *expected)
{
    assert_int_equal(actual->count, expected->count);
    assert_memory_equal(actual->items, expected->items, expected->count * sizeof(uint32_t));
}
