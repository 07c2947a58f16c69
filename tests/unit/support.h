/* What the unit tests share. */
#ifndef SM_TESTS_SUPPORT_H
#define SM_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "shader/corpus.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

/* Fails the test with the error's message. */
void require(bool ok, const sm_error *error);

sm_shader shader_from_text(const char *assembly);
/* The built-in shaders, then the test modules. */
sm_corpus all_shaders(void);

void assert_same_words(const sm_words *actual, const sm_words *expected);

#endif
