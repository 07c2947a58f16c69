/* usage: client SHADER
 *
 * Makes a variant, checks on the interpreter that it gives the same result, and then shrinks and
 * reduces it for a make-believe compiler that fails on OpCopyObject.
 *
 *     cc client.c $(pkg-config --cflags --libs spvmorph) */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <spvmorph/spvmorph.h>

enum {
    HEADER_WORDS = 5,
    OP_COPY_OBJECT = 83,
};

static spvmorph_context *context;

static void check(spvmorph_status status)
{
    if (status != SPVMORPH_OK) {
        fprintf(stderr, "client: %s\n", spvmorph_context_error(context));
        exit(1);
    }
}

static spvmorph_interest fails(void *user_data, const uint32_t *words, size_t count)
{
    ++*(int *)user_data;
    for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16)
        if ((words[at] & 0xffff) == OP_COPY_OBJECT)
            return SPVMORPH_INTERESTING;
    return SPVMORPH_BORING;
}

static spvmorph_module *module_of(const spvmorph_output *output)
{
    size_t count;
    const uint32_t *words = spvmorph_output_words(output, &count);
    spvmorph_module *module;
    check(spvmorph_module_create(context, words, count * sizeof *words, NULL, &module));
    return module;
}

/* Facts shape the generated inputs, so if the original has any, the variant needs them too. */
static void compare(const spvmorph_module *original, const spvmorph_module *variant)
{
    spvmorph_result *expected, *actual;
    const char *difference;
    check(spvmorph_run(context, original, NULL, &expected));
    check(spvmorph_run(context, variant, NULL, &actual));
    if (spvmorph_result_conclusion(expected) == SPVMORPH_FINISHED) {
        check(spvmorph_result_compare(context, expected, actual, &difference));
        printf("result: %s\n", difference ? difference : "the same");
    } else {
        printf("result: %s", spvmorph_result_explanation(expected));
    }
    spvmorph_result_destroy(expected);
    spvmorph_result_destroy(actual);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: client SHADER\n", stderr);
        return 2;
    }
    context = spvmorph_context_create(NULL, NULL);
    spvmorph_module *original;
    check(spvmorph_module_load(context, argv[1], NULL, &original));

    spvmorph_fuzz_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.steps = 300;
    spvmorph_output *variant = NULL;
    size_t count, bytes;
    int tests = 0;
    for (const uint32_t *words = NULL;
         !words || fails(&tests, words, count) != SPVMORPH_INTERESTING; options.seed++) {
        spvmorph_output_destroy(variant);
        check(spvmorph_fuzz(context, original, &options, &variant));
        words = spvmorph_output_words(variant, &count);
    }
    spvmorph_module *large = module_of(variant);
    compare(original, large);

    spvmorph_output *shrunk, *reduced;
    const void *sequence = spvmorph_output_sequence(variant, &bytes);
    check(spvmorph_shrink(context, original, sequence, bytes, fails, &tests, NULL, &shrunk));
    printf("entries: %zu of %zu\n", spvmorph_output_entry_count(shrunk),
           spvmorph_output_entry_count(variant));

    spvmorph_module *small = module_of(shrunk);
    check(spvmorph_reduce(context, small, fails, &tests, NULL, &reduced));
    spvmorph_output_words(reduced, &count);
    printf("words: %zu, after %d tests\n", count, tests);

    spvmorph_output_destroy(reduced);
    spvmorph_output_destroy(shrunk);
    spvmorph_output_destroy(variant);
    spvmorph_module_destroy(small);
    spvmorph_module_destroy(large);
    spvmorph_module_destroy(original);
    spvmorph_context_destroy(context);
    return 0;
}
