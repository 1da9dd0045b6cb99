// Applies what-ifs to events before they change the scene, so that a replay is that of a trace written that way.
// Private to src/scene. SceneState.edits is NULL without what-ifs, and then none of this is called.
#pragma once

#include "import/what_ifs.h"
#include "scene/state.h"

typedef struct Edits Edits;

// NULL if the what-ifs change nothing.
Edits *edits_create(WhatIfs *what_ifs);
void edits_free(Edits *edits);

// These return the event to apply instead, which is valid until the next call. `mesh` is the one it will have.
const Event *edit_instance_event(SceneState *state, uint32_t handle, uint32_t mesh, const Event *event);
const Event *edit_light_event(SceneState *state, uint32_t handle, const Light *light, const Event *event);
// After the frame's own events: adds the sun, and places the camera. Needs Scene.time.
bool edit_frame(SceneState *state, Error *error);
