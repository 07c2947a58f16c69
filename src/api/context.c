#include <string.h>

#include "api/handles.h"
#include "base/file.h"

const char *spvmorph_version(void)
{
    return SM_VERSION;
}

spvmorph_context *spvmorph_context_create(spvmorph_warning_handler *on_warning, void *user_data)
{
    spvmorph_context *context = sm_allocate(sizeof *context);
    context->warnings = (sm_warnings){on_warning, user_data};
    return context;
}

const char *spvmorph_context_error(const spvmorph_context *context)
{
    return context->error.message;
}

void spvmorph_context_destroy(spvmorph_context *context)
{
    if (!context)
        return;
    sm_vector_free(&context->difference);
    sm_fuzzer_free(&context->fuzzer);
    sm_helper_free(&context->helper);
    free(context);
}

bool sm_take_options(spvmorph_context *context, void *ours, size_t size, const void *theirs)
{
    enum {
        MOST_SIZE = 4096
    };
    if (!theirs)
        return true;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof their_size || their_size > MOST_SIZE)
        return sm_fail_usage(&context->error, "the options' size must be set to their sizeof");
    for (size_t at = size; at < their_size; at++)
        if (((const uint8_t *)theirs)[at])
            return sm_fail_usage(&context->error, "an option is newer than spvmorph " SM_VERSION);
    memcpy(ours, theirs, SM_MIN(size, their_size));
    return true;
}

bool sm_take_bytes(spvmorph_context *context, const void *data, size_t size, sm_bytes *bytes)
{
    if (size > (size_t)SM_MAX_FILE_MIB << 20)
        return sm_fail_input(&context->error, "larger than the limit of %d MiB", SM_MAX_FILE_MIB);
    sm_vector_append(bytes, data, size);
    return true;
}
