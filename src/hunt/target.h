/* The compilers under test. */
#ifndef SM_HUNT_TARGET_H
#define SM_HUNT_TARGET_H

#include "base/list.h"
#include "base/random.h"
#include "process/command.h"

typedef SM_LIST(const char *) sm_word_list;

typedef enum {
    SM_SPIRV_OPT,
    SM_SPIRV_CROSS,
    SM_VULKAN,
    SM_VULKAN_COMPILE,
    SM_COMMAND,
    SM_TARGET_TYPE_COUNT,
} sm_target_type;

/* Its texts live in an arena. */
typedef struct {
    const char *name; /* as it was typed, or named in a file */
    sm_target_type type;
    const char *program; /* a compiler, or a driver's JSON file; NULL for the drivers installed */
    sm_word_list arguments;   /* of a command, all of them; of the two tools, fixed flags */
    sm_word_list environment; /* NAME=VALUE */
    sm_word_list unsupported; /* parts of messages that say so */
    const char *device;       /* may be NULL */
    double seconds;           /* these two limits are 0 where the hunt's apply */
    uint32_t resident_mib;
    bool is_fresh;       /* a driver gets a new process for every shader */
    const char *checker; /* spirv-val or glslangValidator, for the two tools */
    const char *version;
} sm_target;

typedef SM_LIST(sm_target) sm_targets;

/* "spirv-opt" and so on. */
const char *sm_target_type_name(sm_target_type type);

static inline bool sm_is_driver(const sm_target *target)
{
    return target->type == SM_VULKAN || target->type == SM_VULKAN_COMPILE;
}

/* At blanks, with quotes and backslashes as in a shell, but nothing is expanded. */
bool sm_split_words(const char *text, sm_arena *arena, sm_word_list *words, sm_error *error);

/* Sets the type and program from "TYPE[=PATH]" or "cmd=WORDS", and the name if there is none. */
bool sm_parse_target(sm_target *target, const char *spec, sm_arena *arena, sm_error *error);

/* Finds its programs, and makes their paths absolute. */
bool sm_locate_target(sm_target *target, sm_arena *arena, sm_error *error);

/* Its own arguments if it has any, and otherwise drawn ones: passes, or a language to write. With
 * NULL for `random` they are the usual ones. */
sm_word_list sm_draw_flags(const sm_target *target, sm_random *random, sm_arena *arena);

#endif
