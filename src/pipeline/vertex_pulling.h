/* What vertex pulling shares with the drawing of its configuration. */
#ifndef SM_PIPELINE_VERTEX_PULLING_H
#define SM_PIPELINE_VERTEX_PULLING_H

#include "pipeline/transform.h"
#include "run/interface.h"

/* The inputs that have a location. False if one cannot be pulled. */
bool sm_list_attribute_ports(sm_module *m, const sm_inst *entry_point, sm_ports *ports,
                             sm_error *error);

bool sm_draw_vertex_pulling(sm_drawing *d, json_t *json);

#endif
