/* What an entry adds to a module's preamble, and whether a proposer may have it do so. */
#ifndef SM_MORPH_MODERN_NEEDS_H
#define SM_MORPH_MODERN_NEEDS_H

#include "ir/features.h"
#include "morph/features.h"
#include "morph/own.h"

/* Whether the module has it already, or the run's features allow it. */
bool sm_may_have_capability(const sm_proposer *p, SpvCapability capability);

/* The three that are part of SPIR-V 1.6: SM_FEATURE_DEMOTE, _TERMINATE and _NON_SEMANTIC. */
bool sm_has_extension_for(const sm_module *m, sm_feature feature);
bool sm_may_have_extension(const sm_proposer *p, sm_feature feature);
void sm_require_extension(sm_module *m, sm_feature feature);

/* Gives the import that is there, or else adds it. Either way it takes an id. */
sm_id sm_import_non_semantic(sm_builder *b, const char *name);
/* A new OpString. */
sm_id sm_new_string(sm_builder *b, const char *text);

#endif
