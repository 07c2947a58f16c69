/* Stands in for libFuzzer: gives a harness each named file, whole and cut short. */
#include "harness.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    sm_bytes bytes = {0};
    sm_error error;
    bool ok = true;
    for (int i = 1; ok && i < argc; i++) {
        ok = sm_read_file(argv[i], &bytes, &error);
        for (uint32_t size = bytes.count; ok && size; size = size * 7 / 8)
            LLVMFuzzerTestOneInput(bytes.items, size);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    sm_vector_free(&bytes);
    return !ok;
}
