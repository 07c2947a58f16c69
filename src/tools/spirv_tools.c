#include "tools/spirv_tools.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include <spirv-tools/libspirv.h>

enum {
    VERSION_WORD = 1,
    NEWEST_MINOR_VERSION = 6,
};

typedef struct {
    spv_target_env target;
    const char *name;
} named_target;

static named_target target_for(sm_environment environment)
{
    static const named_target targets[NEWEST_MINOR_VERSION + 1][2] = {
        {{SPV_ENV_UNIVERSAL_1_0, "spv1.0"}, {SPV_ENV_VULKAN_1_0, "vulkan1.0"}},
        {{SPV_ENV_UNIVERSAL_1_1, "spv1.1"}, {SPV_ENV_VULKAN_1_1, "vulkan1.1"}},
        {{SPV_ENV_UNIVERSAL_1_2, "spv1.2"}, {SPV_ENV_VULKAN_1_1, "vulkan1.1"}},
        {{SPV_ENV_UNIVERSAL_1_3, "spv1.3"}, {SPV_ENV_VULKAN_1_1, "vulkan1.1"}},
        {{SPV_ENV_UNIVERSAL_1_4, "spv1.4"}, {SPV_ENV_VULKAN_1_1_SPIRV_1_4, "vulkan1.1spv1.4"}},
        {{SPV_ENV_UNIVERSAL_1_5, "spv1.5"}, {SPV_ENV_VULKAN_1_2, "vulkan1.2"}},
        {{SPV_ENV_UNIVERSAL_1_6, "spv1.6"}, {SPV_ENV_VULKAN_1_3, "vulkan1.3"}},
    };
    return targets[SM_MIN(environment.minor_version, NEWEST_MINOR_VERSION)][environment.vulkan];
}

const char *sm_environment_name(sm_environment environment)
{
    return target_for(environment).name;
}

/* Takes the diagnostic over. Its text may span lines and quote the module's own strings. */
static bool fail_with(spv_diagnostic diagnostic, sm_error *error)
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

bool sm_validate(const sm_words *module, sm_environment environment, sm_error *error)
{
    spv_context context = spvContextCreate(target_for(environment).target);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, environment.scalar_layout);
    spv_const_binary_t binary = {module->items, module->count};
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return fail_with(diagnostic, error);
    spvDiagnosticDestroy(diagnostic);
    return true;
}

bool sm_choose_environment(const sm_words *module, sm_environment *environment, sm_error *error)
{
    assert(module->count > VERSION_WORD);
    uint32_t minor_version = module->items[VERSION_WORD] >> 8 & 0xff;
    const sm_environment strictest_first[] = {
        {minor_version, .vulkan = true},
        {minor_version, .vulkan = true, .scalar_layout = true},
        {minor_version, .vulkan = false},
        {minor_version, .vulkan = false, .scalar_layout = true},
    };
    for (size_t i = 0; i < SM_COUNT_OF(strictest_first); i++) {
        *environment = strictest_first[i];
        if (sm_validate(module, *environment, error))
            return true;
    }
    return false;
}

static void set_minor_version(sm_words *module, uint32_t minor_version)
{
    module->items[VERSION_WORD] = 0x10000 | minor_version << 8;
}

/* If none suits, settles on one whose complaint is about something other than the version. */
static void choose_version(sm_words *module)
{
    uint32_t fallback = NEWEST_MINOR_VERSION;
    for (uint32_t minor = 3; minor <= NEWEST_MINOR_VERSION; minor++) {
        sm_error error;
        set_minor_version(module, minor);
        if (sm_validate(module, (sm_environment){minor, .scalar_layout = true}, &error))
            return;
        if (minor < fallback && !strstr(error.message, "version"))
            fallback = minor;
    }
    set_minor_version(module, fallback);
}

bool sm_assemble(const char *text, size_t size, sm_words *module, sm_error *error)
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
        fail_with(diagnostic, error);
        return sm_fail_within(error, "line %zu", line);
    }
    module->count = 0;
    sm_vector_append(module, binary->code, binary->wordCount);
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);

    static const char label[] = "; Version: 1.";
    const char *stated = memmem(text, size - 1, label, strlen(label));
    if (stated && isdigit((unsigned char)stated[strlen(label)]))
        set_minor_version(module, (uint32_t)(stated[strlen(label)] - '0'));
    else
        choose_version(module);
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
        return fail_with(diagnostic, error);
    sm_text_append(text, listing->str, listing->length);
    spvTextDestroy(listing);
    spvDiagnosticDestroy(diagnostic);
    return true;
}

const char *sm_spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}
