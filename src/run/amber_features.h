/* What an AmberScript asks of the device. */
#ifndef SM_RUN_AMBER_FEATURES_H
#define SM_RUN_AMBER_FEATURES_H

#include "base/text.h"
#include "run/inputs.h"

/* Appends whole lines. A feature that Amber has no name for gets a comment. */
void sm_amber_request_features(const sm_launch *launch, sm_text *script);

#endif
