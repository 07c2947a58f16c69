#include "mutate/settings.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#define AT(field) offsetof(sm_mutator_settings, field)
#define NUMBER SM_NUMBER_SETTING, "N"
#define BOOLEAN SM_BOOLEAN_SETTING, "false|true"

const sm_setting sm_settings[SM_SETTING_COUNT] = {
    {"mutator_type", "all", AT(kinds), SM_OF_A_FUZZER, SM_LIST_SETTING, "fuzz|opt|reduce",
     "the mutators to choose among, with commas"},
    {"mutator_cache_size", "20", AT(cache_size), SM_OF_A_FUZZER, NUMBER,
     "how many mutators stay alive, with their facts"},
    {"target_env", NULL, AT(target_env), SM_OF_A_FUZZER, SM_TEXT_SETTING, "ENV",
     "as in spirv-val, with any of its flags; by default it follows the module"},
    {"error_dir", NULL, AT(error_dir), SM_OF_FILES, SM_TEXT_SETTING, "DIR",
     "where to dump what reproduces a mutator's fault"},
    {"donors", NULL, AT(donors), SM_OF_FILES, SM_TEXT_SETTING, "DIR|LIST",
     "shaders to take functions from"},
    {"helper", NULL, AT(helper), SM_OF_A_MUTATOR, SM_TEXT_SETTING, "PATH",
     "spvmorph-helper, if it is not where it was built or installed"},
    {"helper_timeout", "5", AT(helper_seconds), SM_OF_A_MUTATOR, NUMBER,
     "seconds for a validation or an optimiser's pass; 0 for no limit"},
    {"transformation_batch_size", "3", AT(batch_size[SM_FUZZ_MUTATOR]), SM_OF_A_MUTATOR, NUMBER,
     "the least entries in a call; 0 for a random number"},
    {"opt_batch_size", "6", AT(batch_size[SM_OPT_MUTATOR]), SM_OF_A_MUTATOR, NUMBER,
     "passes in a call; 0 for 27"},
    {"reduction_batch_size", "3", AT(batch_size[SM_REDUCE_MUTATOR]), SM_OF_A_MUTATOR, NUMBER,
     "reductions in a call; 0 for no limit"},
    {"repeated_pass_strategy", "simple", AT(strategy), SM_OF_A_MUTATOR, SM_CHOICE_SETTING,
     "random|simple|looped", "how the next kind is chosen"},
    {"fuzzing_target", "all", AT(languages), SM_OF_A_MUTATOR, SM_LIST_SETTING, "wgsl|spv|msl|hlsl",
     "wgsl alone avoids what WGSL cannot express"},
    {"classic", "false", AT(classic), SM_OF_A_MUTATOR, BOOLEAN, "keep to spirv-fuzz's kinds"},
    {"enable_all_fuzzer_passes", "false", AT(all_passes), SM_OF_A_MUTATOR, BOOLEAN,
     "rather than about half of the kinds for each mutator"},
    {"enable_all_reduce_passes", "false", AT(all_finders), SM_OF_A_MUTATOR, BOOLEAN,
     "rather than about half of the reductions for each mutator"},
    {"validate_after_each_fuzzer_pass", "false", AT(validates[SM_FUZZ_MUTATOR]), SM_OF_A_MUTATOR,
     BOOLEAN, "to look for faults in spvmorph"},
    {"validate_after_each_opt_pass", "true", AT(validates[SM_OPT_MUTATOR]), SM_OF_A_MUTATOR,
     BOOLEAN, "or else spirv-opt's invalid output reaches the target"},
    {"validate_after_each_reduce_pass", "false", AT(validates[SM_REDUCE_MUTATOR]), SM_OF_A_MUTATOR,
     BOOLEAN, "to look for faults in spvmorph"},
};

const char *sm_mutator_name(sm_mutator_kind kind)
{
    static const char *const names[] = {"fuzz", "opt", "reduce", "crossover"};
    return names[kind];
}

sm_mutator_settings sm_default_mutator_settings(void)
{
    sm_mutator_settings settings = {0};
    sm_error unused;
    for (const sm_setting *setting = sm_settings; setting < sm_settings + SM_SETTING_COUNT;
         setting++)
        if (setting->initial)
            sm_apply_setting(&settings, setting, setting->initial, &unused);
    return settings;
}

const sm_setting *sm_setting_in(const char *assignment)
{
    for (size_t i = 0; i < SM_SETTING_COUNT; i++)
        if (sm_starts_with(assignment, sm_settings[i].name) &&
            assignment[strlen(sm_settings[i].name)] == '=')
            return &sm_settings[i];
    return NULL;
}

/* NULL past the last. It ends at a bar, or with the string. */
static bool parse_list(const char *choices, const char *value, uint32_t *bits)
{
    *bits = 0;
    if (strcmp(value, "all") == 0) {
        for (uint32_t position = 0; sm_choice_at(choices, position); position++)
            *bits |= 1u << position;
        return true;
    }
    for (uint32_t position;; value += strcspn(value, ",") + 1) {
        if (!sm_find_choice(choices, value, strcspn(value, ","), &position))
            return false;
        *bits |= 1u << position;
        if (!strchr(value, ','))
            return true;
    }
}

bool sm_apply_setting(sm_mutator_settings *settings, const sm_setting *setting, const char *value,
                      sm_error *error)
{
    void *field = (char *)settings + setting->offset;
    uint32_t number = 0;
    if (setting->type == SM_TEXT_SETTING) {
        *(const char **)field = *value ? value : NULL;
        return true;
    }
    if (setting->type == SM_NUMBER_SETTING) {
        char *end;
        unsigned long long wide = strtoull(value, &end, 10);
        if (!isdigit((unsigned char)*value) || *end || wide > UINT32_MAX)
            return sm_fail_usage(error, "'%s' is no whole number from 0 to %u", value, UINT32_MAX);
        number = (uint32_t)wide;
    } else if (setting->type == SM_LIST_SETTING) {
        if (!parse_list(setting->argument, value, &number))
            return sm_fail_usage(error, "'%s' is not 'all', nor some of %s with commas", value,
                                 setting->argument);
    } else if (!sm_find_choice(setting->argument, value, strlen(value), &number)) {
        return sm_fail_usage(error, "'%s' is none of %s", value, setting->argument);
    }
    if (setting->type == SM_BOOLEAN_SETTING)
        *(bool *)field = number;
    else
        *(uint32_t *)field = number;
    return true;
}

void sm_format_setting(const sm_mutator_settings *settings, const sm_setting *setting,
                       sm_text *text)
{
    const void *field = (const char *)settings + setting->offset;
    if (setting->type == SM_TEXT_SETTING) {
        const char *value = *(const char *const *)field;
        sm_text_add(text, value ? value : "");
        return;
    }
    uint32_t number =
        setting->type == SM_BOOLEAN_SETTING ? *(const bool *)field : *(const uint32_t *)field;
    if (setting->type == SM_NUMBER_SETTING) {
        sm_text_format(text, "%u", number);
        return;
    }
    uint32_t bits = setting->type == SM_LIST_SETTING ? number : 1u << number;
    const char *choice;
    for (uint32_t position = 0; (choice = sm_choice_at(setting->argument, position)); position++)
        if (bits >> position & 1)
            sm_text_format(text, "%s%.*s", bits & ((1u << position) - 1) ? "," : "",
                           (int)strcspn(choice, "|"), choice);
}

void sm_add_setting_option(const sm_setting *setting, sm_text *text)
{
    sm_text_add(text, "--");
    for (const char *c = setting->name; *c; c++)
        sm_text_append(text, *c == '_' ? "-" : c, 1);
}
