#include "scene/state.h"

#define WORLD_UP ((Vec3){0, 1, 0})
#define DEFAULT_FOCUS 10

void orient_camera(Camera *camera, Vec3 forward, Vec3 up) {
    Vec3 right = vec3_cross(forward, up);
    if (vec3_length(right) < 1e-12)
        right = fabs(forward.x) < 0.9 ? (Vec3){1, 0, 0} : (Vec3){0, 0, 1};
    camera->forward = forward;
    camera->up = vec3_normalize(vec3_cross(right, forward));
    camera->right = vec3_cross(forward, camera->up);
}

void state_cameras_reset(SceneState *state) {
    Scene *scene = &state->scene;
    for (Camera *camera = scene->cameras; camera < scene->cameras + MAX_VIEWS; camera++) {
        *camera = (Camera){.fov = PI / 2, .near = 0.1, .viewport = {0, 0, scene->resolution[0], scene->resolution[1]}};
        orient_camera(camera, space_forward((Space)state->header->space), WORLD_UP);
    }
}

// Scales the edges, not the sizes, so that viewports that touch still do at another resolution.
static bool set_viewport(const SceneState *state, Camera *camera, const uint32_t viewport[4], Error *error) {
    const uint32_t *written = state->header->resolution;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t start = viewport[axis], end = start + viewport[axis + 2], size = state->scene.resolution[axis];
        if (end == start || end > written[axis])
            return fail_input(error, "the viewport [%u, %u, %u, %u] is empty or leaves the resolution of %ux%u",
                              viewport[0], viewport[1], viewport[2], viewport[3], written[0], written[1]);
        start = MIN((start * size + written[axis] / 2) / written[axis], size - 1);
        end = MAX((end * size + written[axis] / 2) / written[axis], start + 1);
        camera->viewport[axis] = start;
        camera->viewport[axis + 2] = end - start;
    }
    return true;
}

void fit_lens(Camera *camera, Framing framing) {
    double half_width =
        MAX(framing.half_width, framing.half_height * ((double)camera->viewport[2] / camera->viewport[3]));
    camera->ortho_width = framing.orthographic ? CLAMP(2 * half_width, MIN_NEAR, MAX_DISTANCE) : 0;
    if (!framing.orthographic)
        camera->fov = CLAMP(2 * exact_atan2(half_width, 1), MIN_FOV_DEGREES * (PI / 180), MAX_FOV_DEGREES * (PI / 180));
}

static void set_lens(Camera *camera, const CameraFields *fields, FieldSet given) {
    if (given & BIT(FOV))
        camera->fov = fields->fov;
    if (given & BIT(NEAR))
        camera->near = fields->near;
    if (given & BIT(ORTHO_WIDTH))
        camera->ortho_width = fields->ortho_width;
    if (given & BIT(DOF)) {
        camera->dof_focus = fields->dof->given & BIT(FOCUS) ? fields->dof->focus : DEFAULT_FOCUS;
        camera->dof_blur = fields->dof->blur;
    }
}

static bool set_place(Camera *camera, ViewState *view, const Event *event, Space space, Error *error) {
    view->follows = (IdEntry){0};
    if (event->given & BIT(POSITION))
        camera->position = event->position;
    if (event->given & BIT(ROTATION)) {
        Affine turn = affine_from_parts((Vec3){0}, event->rotation, (Vec3){1, 1, 1});
        orient_camera(camera, vec3_normalize(affine_vector(&turn, space_forward(space))), turn.axis[1]);
        view->has_target = false;
    }
    if (event->given & BIT(LOOK_AT)) {
        view->target = event->camera.look_at;
        view->has_target = true;
    }
    Vec3 sight = vec3_sub(view->target, camera->position);
    if (view->has_target && vec3_length(sight) > 1e-100)
        orient_camera(camera, vec3_normalize(sight), WORLD_UP);
    else if (event->given & BIT(LOOK_AT))
        return fail_input(error, "\"look_at\" is the camera's own position, which gives no direction");
    return true;
}

bool state_camera_update(SceneState *state, const Event *event, Error *error) {
    const CameraFields *fields = &event->camera;
    Camera *camera = &state->scene.cameras[fields->view];
    camera->active = fields->active || !(event->given & BIT(ACTIVE));
    if (event->given & BIT(CUT))
        camera->cut = fields->cut;
    if ((event->given & BIT(VIEWPORT)) && !set_viewport(state, camera, fields->viewport, error))
        return false;
    ViewState *view = &state->views[fields->view];
    if (view->framing.half_height > 0)
        fit_lens(camera, view->framing);
    if (event->given & (BIT(FOV) | BIT(ORTHO_WIDTH)))
        view->framing = (Framing){0};
    set_lens(camera, fields, event->given);
    return !(event->given & (BIT(POSITION) | BIT(ROTATION) | BIT(LOOK_AT))) ||
           set_place(camera, view, event, (Space)state->header->space, error);
}
