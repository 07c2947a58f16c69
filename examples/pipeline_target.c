/* A libFuzzer target whose input is both the shader and the seed of the transforms that it goes
 * through on its way to the compiler:
 *
 *     clang -O1 -fsanitize=fuzzer pipeline_target.c toy_compiler.c -lSPIRV-Tools -lstdc++ \
 *         $(pkg-config --cflags --libs spvmorph-libfuzzer spvmorph)
 *     ./a.out -spvmorph_mutator_type=fuzz,reduce
 *
 * `spvmorph transform CRASH -o OUT --random-bytes CRASH` gives the module that the compiler got. */
#include <spvmorph/spvmorph.h>

#include "toy_compiler.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spvmorph_context *context = spvmorph_context_create(NULL, NULL);
    spvmorph_pipeline *pipeline = spvmorph_pipeline_create();
    spvmorph_module *module = NULL;
    spvmorph_output *output = NULL;
    /* An invalid input, or a transform's own error, is no fault of the compiler's. */
    if (spvmorph_module_create(context, data, size, NULL, &module) == SPVMORPH_OK &&
        spvmorph_pipeline_add_drawn_set(context, pipeline, SPVMORPH_RANDOM_SET,
                                        spvmorph_seed_from_bytes(data, size)) == SPVMORPH_OK &&
        spvmorph_transform(context, module, pipeline, &output, NULL) == SPVMORPH_OK) {
        size_t count;
        const uint32_t *words = spvmorph_output_words(output, &count);
        toy_compile((const uint8_t *)words, count * sizeof *words);
    }
    spvmorph_output_destroy(output);
    spvmorph_module_destroy(module);
    spvmorph_pipeline_destroy(pipeline);
    spvmorph_context_destroy(context);
    return 0;
}
