/* Strings that a back end must not take at face value. A message holds one as its code points. */
#ifndef SM_MORPH_MODERN_ODD_TEXT_H
#define SM_MORPH_MODERN_ODD_TEXT_H

#include "morph/proposer.h"

/* As UTF-8, in the scratch arena. NULL if it is too long, or has a point not from 1 to 0x7ff. */
const char *sm_text_of_points(sm_module *m, sm_operands points);

/* Each lives in the scratch arena. */
sm_operands sm_draw_odd_name(sm_proposer *p);
sm_operands sm_draw_odd_path(sm_proposer *p);

#endif
