#include "harness.h"

#include "ir/audit.h"
#include "ir/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sm_shader shader = {0};
    sm_bytes bytes = bytes_at(data, size);
    sm_words written = {0};
    sm_error error;
    if (sm_shader_read(&shader, "in.spv", &bytes, &error)) {
        assert(sm_audit_module(&shader.state.module, &error));
        sm_module_write(&shader.state.module, &written);
        /* Only markers between a merge instruction and its branch, which are invalid, are lost. */
        assert(written.count < shader.words.count ||
               (written.count == shader.words.count &&
                sm_words_equal(written.items, shader.words.items, written.count)));
    }
    sm_vector_free(&written);
    sm_shader_free(&shader);
    return 0;
}
