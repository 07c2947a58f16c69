/* Makes a fragment shader put out red while its code stays in place, behind a branch that is never
 * taken. A wrong picture is then plain to see, and stays so while the shader is reduced. */
#ifndef SM_ENGINE_RENDER_RED_H
#define SM_ENGINE_RENDER_RED_H

#include "morph/kind.h"

bool sm_force_render_red(sm_state *s, sm_error *error);

#endif
