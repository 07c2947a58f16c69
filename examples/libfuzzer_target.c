/* Linking the library is all that it takes:
 *
 *     clang -O1 -fsanitize=fuzzer libfuzzer_target.c toy_compiler.c -lSPIRV-Tools -lstdc++ \
 *         $(pkg-config --libs spvmorph-libfuzzer)
 *     ./a.out -spvmorph_mutator_type=fuzz,reduce */
#include "toy_compiler.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    toy_compile(data, size);
    return 0;
}
