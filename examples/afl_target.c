/* The target knows nothing of spvmorph, which afl-fuzz loads:
 *
 *     afl-clang-fast -O1 afl_target.c toy_compiler.c -lSPIRV-Tools -lstdc++ -lm
 *     mkdir seeds && echo >seeds/any
 *     AFL_CUSTOM_MUTATOR_LIBRARY=$(pkg-config --variable=libdir spvmorph)/libspvmorph-afl.so \
 *         AFL_CUSTOM_MUTATOR_ONLY=1 afl-fuzz -i seeds -o found -- ./a.out */
#include <stdio.h>

#include "toy_compiler.h"

int main(void)
{
    static uint8_t module[1 << 20];
    toy_compile(module, fread(module, 1, sizeof module, stdin));
    return 0;
}
