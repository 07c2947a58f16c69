/* What can be set of the mutators, by name. One table serves flags, the environment, the command
 * line, the API and the logs. */
#ifndef SM_MUTATE_SETTINGS_H
#define SM_MUTATE_SETTINGS_H

#include "base/error.h"
#include "base/text.h"

typedef enum {
    SM_FUZZ_MUTATOR,
    SM_OPT_MUTATOR,
    SM_REDUCE_MUTATOR,
    SM_CROSSOVER, /* one donation, from another input */
    SM_MUTATOR_KIND_COUNT,
} sm_mutator_kind;

#define SM_MUTATOR_KINDS "fuzz|opt|reduce|crossover"

/* It borrows its texts. */
typedef struct {
    uint32_t kinds; /* a bit for each sm_mutator_kind */
    uint32_t cache_size;
    const char *target_env, *error_dir, *donors, *helper;
    uint32_t helper_seconds;

    uint32_t batch_size[SM_MUTATOR_KIND_COUNT];
    bool validates[SM_MUTATOR_KIND_COUNT];
    uint32_t strategy;  /* an sm_strategy */
    uint32_t languages; /* a bit for each of wgsl, spv, msl and hlsl */
    bool classic, all_passes, all_finders;
} sm_mutator_settings;

typedef enum {
    SM_OF_A_MUTATOR,
    SM_OF_FILES,    /* the API takes these in other ways */
    SM_OF_A_FUZZER, /* they mean nothing to one mutator on its own */
} sm_setting_scope;

typedef struct {
    const char *name;
    const char *initial; /* may be NULL */
    size_t offset;
    sm_setting_scope scope;
    enum {
        SM_NUMBER_SETTING,
        SM_BOOLEAN_SETTING,
        SM_TEXT_SETTING,
        SM_CHOICE_SETTING,
        SM_LIST_SETTING,
    } type;
    const char *argument; /* as the help shows it; of the last two types, the choices */
    const char *help;
} sm_setting;

enum {
    SM_SETTING_COUNT = 18
};

extern const sm_setting sm_settings[SM_SETTING_COUNT];

sm_mutator_settings sm_default_mutator_settings(void);

/* For "NAME=VALUE"; NULL if there is none of that name. */
const sm_setting *sm_setting_in(const char *assignment);
/* The error does not name the setting, since that has several spellings. */
bool sm_apply_setting(sm_mutator_settings *settings, const sm_setting *setting, const char *value,
                      sm_error *error);
/* Appends its value; nothing if it has none. */
void sm_format_setting(const sm_mutator_settings *settings, const sm_setting *setting,
                       sm_text *text);

/* As `spvmorph mutate` spells it. */
void sm_add_setting_option(const sm_setting *setting, sm_text *text);

const char *sm_mutator_name(sm_mutator_kind kind);

#endif
