/* What the libraries for libFuzzer and AFL++ share. Like a program, they print and exit. */
#ifndef SM_PLUGIN_PLUGIN_H
#define SM_PLUGIN_PLUGIN_H

#include <stdio.h>

#include "mutate/breeder.h"

#define SM_EXPORTED __attribute__((visibility("default")))

/* Takes its settings from the variables SPVMORPH_NAME. Exits if that fails. */
void sm_start_plugin(sm_breeder *breeder, FILE *log);

/* That variable's name. */
const char *sm_variable_for(const sm_setting *setting, sm_arena *arena);

#endif
