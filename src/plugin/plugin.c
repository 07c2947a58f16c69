#include "plugin/plugin.h"

#include <ctype.h>

static void print_line(void *log, const char *message)
{
    fprintf(log, "spvmorph: %s\n", message);
    fflush(log);
}

const char *sm_variable_for(const sm_setting *setting, sm_arena *arena)
{
    char *name = sm_arena_format(arena, "SPVMORPH_%s", setting->name);
    for (char *c = name; *c; c++)
        *c = (char)toupper(*c);
    return name;
}

void sm_start_plugin(sm_breeder *breeder, FILE *log)
{
    *breeder = (sm_breeder){sm_default_mutator_settings(), .log = {print_line, log}};
    sm_arena arena = {0};
    sm_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < SM_SETTING_COUNT; i++) {
        const char *name = sm_variable_for(&sm_settings[i], &arena), *value = getenv(name);
        ok = !value || !*value ||
             sm_apply_setting(&breeder->settings, &sm_settings[i], value, &error) ||
             sm_fail_within(&error, "%s", name);
    }
    sm_arena_free(&arena);
    if (ok && sm_start_breeder(breeder, &error))
        return;
    print_line(log, error.message);
    exit(1);
}
