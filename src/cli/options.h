/* Parses a command's arguments from a table, which also gives its help. */
#ifndef SM_CLI_OPTIONS_H
#define SM_CLI_OPTIONS_H

#include <stdint.h>

#include "base/arena.h"
#include "base/list.h"
#include "tools/environment.h"

typedef struct {
    const char **items;
    uint32_t count;
} sm_strings;

typedef SM_LIST(uint32_t) sm_tags;

/* Exactly one of the pointers from `flag` to `choice` is set, and takes the value. */
typedef struct {
    const char *name;     /* "--seed" */
    const char *alias;    /* "-o", or NULL */
    const char *argument; /* "N", as the help shows it */
    const char *help;

    bool *flag;
    const char **text;
    uint64_t *number; /* from `least` to `most` */
    int64_t *signed_number;
    double *seconds;   /* "90", "90s", "15m", "1.5h" */
    sm_strings *texts; /* may be repeated */
    int *choice;       /* the position of the value among those in `argument`, as in "low|high" */

    uint64_t least, most;
    bool *given;    /* may be NULL */
    sm_tags *order; /* may be NULL; gains `tag` each time that the option is given */
    uint32_t tag;
    bool required, may_be_empty;
} sm_option;

typedef struct sm_invocation sm_invocation;

typedef struct {
    const char *program; /* NULL for spvmorph */
    const char *name, *usage, *summary;
    bool (*run)(sm_invocation *call);
    uint32_t fewest_operands, most_operands;
    bool takes_test;      /* a command after "--" */
    bool validates;       /* it takes --target-env and spirv-val's flags */
    bool last_value_wins; /* otherwise an option that is given twice is an error */
    bool is_hidden;       /* the overview leaves it out */
} sm_command;

static inline const char *sm_program_of(const sm_command *command)
{
    return command->program ? command->program : "spvmorph";
}

/* One run of a command. */
struct sm_invocation {
    const sm_command *command;
    int argc;
    char **argv; /* after the command's name */
    sm_strings operands, test;
    sm_environment environment;
    sm_warnings warnings;
    uint32_t standard_inputs; /* how many inputs are named "-" */
    bool showed_help;
    int failure_status; /* if a failure has an exit status of its own */
    sm_arena arena;
    sm_error error;
};

/* `options` ends with a zeroed one. False after an error or --help. */
bool sm_parse_options(sm_invocation *call, const sm_option *options);

#endif
