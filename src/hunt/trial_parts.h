/* What trial.c shares with the files for programs and for drivers. */
#ifndef SM_HUNT_TRIAL_PARTS_H
#define SM_HUNT_TRIAL_PARTS_H

#include "hunt/trial.h"

sm_limits sm_limits_for(const sm_trial *trial, const sm_order *order);
/* Ends with NULL. */
const char **sm_environment_of(const sm_target *target, sm_arena *arena);

/* Sets the result, with `text` as its signature or reason. */
void sm_conclude(sm_trial *trial, sm_trial_result result, const char *text);
/* From `outcome`, for a compiler that has not succeeded. */
void sm_judge_failure(sm_trial *trial, const sm_target *target);
/* Compares `actual` with the expected result. `launch` is NULL unless it is the interpreter's. */
void sm_judge_result(sm_trial *trial, const sm_baseline *expected, const sm_launch *launch);
/* Why a baseline has no result. */
const char *sm_why_no_result(const sm_baseline *expected);

/* Empties the scratch folder, and puts the module there. */
bool sm_write_input(sm_trial *trial, const sm_words *module, sm_error *error);

bool sm_try_program(sm_trial *trial, const sm_order *order, const sm_words *module,
                    sm_error *error);
bool sm_try_driver(sm_trial *trial, const sm_order *order, const sm_words *module, sm_error *error);

bool sm_executes_on_device(const sm_order *order);
sm_vulkan *sm_device_for(sm_trial *trial, const sm_order *order, sm_error *error);
/* The words of a command that does in one process what sm_try_driver does. */
sm_word_list sm_in_process_command(sm_trial *trial, const sm_order *order);

#endif
