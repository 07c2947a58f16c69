#include "tools/spirv_tools.h"

#include <ctype.h>
#include <string.h>

#include "tools/diagnostic.h"

/* A diagnostic may span lines and quote the module's own strings. */
bool sm_fail_with(spv_diagnostic diagnostic, sm_error *error)
{
    sm_text line = {0};
    for (const char *c = diagnostic ? diagnostic->error : "rejected without a reason"; *c; c++) {
        bool blank = *c == ' ' || iscntrl((unsigned char)*c);
        if (!blank || (line.count && line.items[line.count - 1] != ' '))
            sm_text_append(&line, blank ? " " : c, 1);
    }
    if (line.count && line.items[line.count - 1] == ' ')
        line.items[--line.count] = '\0';
    sm_error_set(error, SM_ERROR_INPUT, "%s", sm_text_string(&line));
    sm_vector_free(&line);
    spvDiagnosticDestroy(diagnostic);
    return false;
}

static void set_minor_version(sm_words *module, uint32_t minor_version)
{
    module->items[SM_VERSION_WORD] = 0x10000 | minor_version << 8;
}

/* If none suits, settles on one whose complaint is about something other than the version. */
void sm_choose_version(sm_words *module)
{
    const sm_environment lax = {.relaxed[SM_SKIP_BLOCK_LAYOUT] = true};
    uint32_t fallback = SM_NEWEST_MINOR_VERSION;
    for (uint32_t minor = 3; minor <= SM_NEWEST_MINOR_VERSION; minor++) {
        sm_error error;
        set_minor_version(module, minor);
        if (sm_validate(module, sm_universal_for(module, lax), &error))
            return;
        if (minor < fallback && !strstr(error.message, "version"))
            fallback = minor;
    }
    set_minor_version(module, fallback);
}

bool sm_assemble(const char *text, size_t size, sm_words *module, bool *has_version,
                 sm_error *error)
{
    size_t mark = sm_byte_order_mark_size(text, size);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvTextToBinaryWithOptions(context, text + mark, size - mark,
                                                     SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
                                                     &binary, &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS) {
        size_t line = diagnostic ? diagnostic->position.line + 1 : 1;
        sm_fail_with(diagnostic, error);
        return sm_fail_within(error, "line %zu", line);
    }
    module->count = 0;
    sm_vector_append(module, binary->code, binary->wordCount);
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);

    static const char label[] = "; Version: 1.";
    const char *stated = memmem(text, size - 1, label, strlen(label));
    *has_version = stated && isdigit((unsigned char)stated[strlen(label)]);
    if (*has_version)
        set_minor_version(module, (uint32_t)(stated[strlen(label)] - '0'));
    return true;
}

bool sm_disassemble(const sm_words *module, sm_disassembly style, sm_text *text, sm_error *error)
{
    uint32_t options = style == SM_BARE_LINES ? SPV_BINARY_TO_TEXT_OPTION_NO_HEADER
                                              : SPV_BINARY_TO_TEXT_OPTION_INDENT;
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text listing = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result =
        spvBinaryToText(context, module->items, module->count, options, &listing, &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return sm_fail_with(diagnostic, error);
    sm_text_append(text, listing->str, listing->length);
    spvTextDestroy(listing);
    spvDiagnosticDestroy(diagnostic);
    return true;
}

const char *sm_spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}
