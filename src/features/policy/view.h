// What every kind of policy is told of the cameras.
#pragma once

#include "scene/scene.h"
#include "vsm/units.h"

typedef struct {
    bool cut;
    vec3 camera, forward;
} PolicyView;

// The first view's; zeros without one.
static inline PolicyView policy_view_of(const Scene *scene) {
    for (const Camera *camera = scene->cameras; camera < scene->cameras + MAX_VIEWS; camera++)
        if (camera->active)
            return (PolicyView){camera->cut, device_vector(camera->position), device_vector(camera->forward)};
    return (PolicyView){0};
}
