// The `scene` event. A glTF's nodes become ordinary instances and lights, made and moved by events built here.
#include "base/memory.h"
#include "base/text.h"
#include "scene/state.h"

#include <string.h>

// An instance, light or camera that a node gave. The trace may remove it, and then its handle's serial differs.
typedef struct {
    GltfMemberKind kind;
    uint32_t node, copy, handle;
    uint64_t serial;
    IdKey key;
    Affine world; // of its node, in the file's space
} Member;

// The members that one animation moves.
typedef struct {
    uint32_t animation;
    uint32_t *members;
} Track;

typedef struct PlacedScene {
    char *id;
    uint32_t handle;
    SceneFile *file;
    const Gltf *gltf; // the file's
    Pose pose;
    Affine root;
    char **mesh_names;      // by the glTF's mesh
    GltfSwitches *switches; // by node
    Member *members;
    GltfPlaying playing;
    Track *tracks;
    Affine *worlds; // room for gltf_pose()
    double start_time;
    bool starting;
} PlacedScene;

typedef bool NodeTest(const Gltf *gltf, uint32_t node, uint32_t animation);

// The first of the playing animations that passes the test, or NONE.
static uint32_t animation_for(const PlacedScene *placed, uint32_t node, NodeTest *test) {
    for (uint32_t animation = placed->playing.first; animation < placed->playing.end; animation++)
        if (test(placed->gltf, node, animation))
            return animation;
    return NONE;
}

static bool is_alive(const SceneState *state, const Member *member) {
    if (member->kind == MEMBER_INSTANCE)
        return state->instances.records[member->handle].serial == member->serial;
    return member->kind == MEMBER_CAMERA || state->lights.records[member->handle].birth == member->serial;
}

// Lengths in a glTF ignore its nodes' scales, but follow the scale that the trace gives the whole.
static double root_scale(const PlacedScene *placed) {
    const Vec3 *axes = placed->root.axis;
    return MAX(vec3_length(axes[0]), MAX(vec3_length(axes[1]), vec3_length(axes[2])));
}

static Vec3 forward_of(const Affine *transform) {
    double length = vec3_length(transform->axis[2]);
    return length > 1e-100 && length < 1e100 ? vec3_scale(transform->axis[2], -1 / length) : (Vec3){0, 0, -1};
}

static bool find_place(const PlacedScene *placed, const Member *member, Affine *place, Error *error) {
    const GltfNode *node = &placed->gltf->nodes[member->node];
    Affine inside =
        member->kind == MEMBER_INSTANCE ? gltf_instance_transform(node, &member->world, member->copy) : member->world;
    *place = affine_multiply(&placed->root, &inside);
    return vec3_length(place->origin) <= MAX_DISTANCE ||
           fail_input(error, "\"%.200s/%.200s\" is past the limit of %g km from the origin", placed->id, node->name,
                      MAX_DISTANCE / 1000);
}

#define LIGHT_LENGTHS (BIT(RANGE) | BIT(SIZE) | BIT(SOURCE_RADIUS) | BIT(LIGHT_DRAW_DISTANCE))

static Event light_event(const PlacedScene *placed, const GltfLight *light, const Affine *place) {
    static const LightType types[] = {[GLTF_LIGHT_DIRECTIONAL] = LIGHT_DIRECTIONAL,
                                      [GLTF_LIGHT_POINT] = LIGHT_POINT,
                                      [GLTF_LIGHT_SPOT] = LIGHT_SPOT,
                                      [GLTF_LIGHT_RECT] = LIGHT_RECT};
    double scale = root_scale(placed);
    LightFields fields = light->fields;
    fields.type = types[light->type];
    fields.direction = forward_of(place);
    fields.cone = CLAMP(light->outer_cone, MIN_CONE_DEGREES * (PI / 180), MAX_CONE_DEGREES * (PI / 180));
    fields.range = CLAMP((light->range > 0 ? light->range : DEFAULT_RANGE) * scale, MIN_RANGE, MAX_RANGE);
    fields.size[0] = MIN(fields.size[0] * scale, MAX_RANGE);
    fields.size[1] = MIN(fields.size[1] * scale, MAX_RANGE);
    fields.source_radius = MIN(fields.source_radius * scale, MAX_RANGE);
    fields.draw_distance = MIN(fields.draw_distance * scale, MAX_DISTANCE);
    return (Event){.given = light->given | BIT(TYPE) | BIT(POSITION) | BIT(DIRECTION) | BIT(RANGE) | BIT(CONE),
                   .position = place->origin,
                   .light = fields};
}

static void place_camera(SceneState *state, const Member *member, const Affine *place) {
    for (int view = 0; view < MAX_VIEWS; view++) {
        IdEntry follows = state->views[view].follows;
        if (follows.kind == KIND_CAMERA && id_key_equal(follows.key, member->key)) {
            state->scene.cameras[view].position = place->origin;
            orient_camera(&state->scene.cameras[view], forward_of(place), place->axis[1]);
        }
    }
}

// `light_fields` says what a light takes besides its place.
static bool place_member(SceneState *state, const PlacedScene *placed, const Member *member, FieldSet light_fields,
                         Error *error) {
    Affine place;
    if (!is_alive(state, member))
        return true;
    if (!find_place(placed, member, &place, error))
        return false;
    if (member->kind == MEMBER_INSTANCE)
        return state_instance_update(state, member->handle, &(Event){.given = BIT(MATRIX), .matrix = &place}, error);
    if (member->kind == MEMBER_CAMERA) {
        place_camera(state, member, &place);
        return true;
    }
    Event event = light_event(placed, placed->gltf->nodes[member->node].light, &place);
    event.given &= BIT(POSITION) | BIT(DIRECTION) | light_fields;
    return state_light_update(state, member->handle, &event, error);
}

static Framing framing_of(const GltfCamera *lens, double scale) {
    if (lens->orthographic)
        return (Framing){lens->xmag * scale, lens->ymag * scale, true};
    double slope = exact_tan(lens->yfov / 2);
    return (Framing){slope * lens->aspect_ratio, slope, false};
}

bool placed_camera_attach(SceneState *state, uint32_t view, IdEntry node, Error *error) {
    const PlacedScene *placed = state->placed[node.handle];
    const Member *member = placed->members;
    while (!id_key_equal(member->key, node.key))
        member++;
    const GltfCamera *lens = placed->gltf->nodes[member->node].camera;
    Camera *camera = &state->scene.cameras[view];
    state->views[view] = (ViewState){.framing = framing_of(lens, root_scale(placed)), .follows = node};
    fit_lens(camera, state->views[view].framing);
    camera->near = CLAMP(lens->znear * root_scale(placed), MIN_NEAR, MAX_DISTANCE);
    camera->active = true;
    return place_member(state, placed, member, 0, error);
}

// The instance fields of the scene's event, with the clip that deforms this member.
static Event instance_event(const SceneState *state, const PlacedScene *placed, const Member *member,
                            const Event *event) {
    Event result = {.given = event->given & ~(TRANSFORM_FIELDS | BIT(ANIMATION)), .instance = event->instance};
    uint32_t mesh = placed->file->handles[placed->gltf->nodes[member->node].mesh];
    bool has_own_mesh = member->serial == 0 || state->scene.instances[member->handle].mesh == mesh;
    if (placed->starting && has_own_mesh && state->scene.meshes[mesh].mesh->rig) {
        uint32_t clip = animation_for(placed, member->node, gltf_node_deforms);
        result.given |= BIT(ANIMATION);
        result.instance.animation = (ClipChoice){.index = clip == NONE ? NO_CLIP : (int32_t)clip};
    }
    return result;
}

static bool create_member(SceneState *state, const PlacedScene *placed, Member *member, Id id, const Event *scene_event,
                          Error *error) {
    const GltfNode *node = &placed->gltf->nodes[member->node];
    Affine place;
    if (!find_place(placed, member, &place, error) || !check_id_is_free(state, id, error))
        return false;
    if (member->kind == MEMBER_CAMERA) {
        id_table_insert(&state->ids, id.key, KIND_CAMERA, placed->handle);
        return true;
    }
    if (member->kind == MEMBER_LIGHT) {
        Event event = light_event(placed, node->light, &place);
        event.id = id;
        if (!state_light_add(state, &event, gltf_shines(node->switches), &member->handle, error))
            return false;
        member->serial = state->lights.records[member->handle].birth;
        return true;
    }
    Event event = instance_event(state, placed, member, scene_event);
    event.id = id;
    event.matrix = &place;
    event.given |= BIT(MATRIX);
    if (!state_instance_add(state, &event, placed->file->handles[node->mesh], placed->mesh_names[node->mesh],
                            &member->handle, error))
        return false;
    state_instance_show(state, member->handle, node->switches.shown);
    member->serial = state->instances.records[member->handle].serial;
    return true;
}

static bool add_member(SceneState *state, PlacedScene *placed, Member member, const Event *event, Error *error) {
    char *name = gltf_member_id(placed->id, &placed->gltf->nodes[member.node], member.kind, member.copy);
    Id id = id_from_text(name, strlen(name));
    member.key = id.key;
    member.world = placed->gltf->nodes[member.node].world;
    bool ok = create_member(state, placed, &member, id, event, error);
    free(name);
    if (!ok)
        return false;
    arrput(placed->members, member);
    bool takes_view = member.kind == MEMBER_CAMERA && !state->scene.cameras[0].active;
    return !takes_view || placed_camera_attach(state, 0, id_table_find(&state->ids, member.key), error);
}

static bool add_members(SceneState *state, PlacedScene *placed, const Event *event, Error *error) {
    for (uint32_t index = 0; index < placed->gltf->node_count; index++) {
        const GltfNode *node = &placed->gltf->nodes[index];
        for (uint32_t copy = 0; copy < node->instance_count; copy++)
            if (!add_member(state, placed, (Member){.kind = MEMBER_INSTANCE, .node = index, .copy = copy}, event,
                            error))
                return false;
        if (node->light && !add_member(state, placed, (Member){.kind = MEMBER_LIGHT, .node = index}, event, error))
            return false;
        if (node->camera && !add_member(state, placed, (Member){.kind = MEMBER_CAMERA, .node = index}, event, error))
            return false;
    }
    return true;
}

static void drop_tracks(SceneState *state, PlacedScene *placed) {
    for (size_t i = 0; i < arrlenu(placed->tracks); i++)
        arrfree(placed->tracks[i].members);
    arrfree(placed->tracks);
    for (size_t i = 0; i < arrlenu(state->playing); i++)
        if (state->playing[i] == placed->handle)
            arrdel(state->playing, i);
}

static void build_tracks(SceneState *state, PlacedScene *placed) {
    drop_tracks(state, placed);
    for (uint32_t animation = placed->playing.first; animation < placed->playing.end; animation++)
        arrput(placed->tracks, ((Track){.animation = animation}));
    for (uint32_t i = 0; i < arrlenu(placed->members); i++) {
        uint32_t animation = animation_for(placed, placed->members[i].node, gltf_node_moves);
        if (animation != NONE)
            arrput(placed->tracks[animation - placed->playing.first].members, i);
    }
    if (arrlenu(placed->tracks) > 0)
        arrput(state->playing, placed->handle);
    else
        placed->starting = false;
}

static bool choose_animation(PlacedScene *placed, ClipChoice choice, Error *error) {
    const Gltf *gltf = placed->gltf;
    uint32_t index = (uint32_t)choice.index;
    Nearest nearest = {.wanted = choice.name};
    for (uint32_t i = 0; choice.name && i < gltf->animation_count; i++) {
        nearest_offer(&nearest, gltf->animations[i].name);
        index = strcmp(gltf->animations[i].name, choice.name) == 0 ? i : index;
    }
    if (choice.name && index == NONE)
        return fail_input(error, "the scene has no animation \"%.200s\"%s", choice.name, suggestion(nearest.best).text);
    if (index != NONE && index >= gltf->animation_count)
        return fail_input(error, "the scene has no animation %u: it has %u, counted from 0", index,
                          gltf->animation_count);
    uint32_t first = index == NONE ? 0 : index, end = index == NONE ? 0 : index + 1;
    placed->starting |= first != placed->playing.first || end != placed->playing.end;
    placed->playing = (GltfPlaying){first, end};
    return true;
}

static bool take_fields(PlacedScene *placed, const Event *event, Error *error) {
    pose_apply(&placed->pose, &placed->root.origin, event);
    pose_axes(&placed->pose, 1, placed->root.axis);
    if (!(root_scale(placed) <= MAX_SCALE))
        return fail_input(error, "the scale of \"%.200s\" is past the limit of %.0f", placed->id, MAX_SCALE);
    return !(event->given & BIT(ANIMATION)) || choose_animation(placed, event->instance.animation, error);
}

static PlacedScene *new_placed_scene(SceneState *state, Id id, SceneFile *file) {
    PlacedScene *placed = NEW(PlacedScene);
    *placed = (PlacedScene){
        .id = copy_text(id.text),
        .file = file,
        .gltf = file->gltf,
        .pose = POSE_IDENTITY,
        .playing = {0, file->gltf->animation_count},
        .switches = NEW_ARRAY(GltfSwitches, file->gltf->node_count),
        .worlds = NEW_ARRAY(Affine, file->gltf->node_count),
        .starting = true,
    };
    for (uint32_t node = 0; node < file->gltf->node_count; node++)
        placed->switches[node] = file->gltf->nodes[node].switches;
    for (uint32_t mesh = 0; mesh < file->gltf->mesh_count; mesh++)
        arrput(placed->mesh_names, format_text("%s/%s", placed->id, gltf_mesh_name(file->gltf, mesh)));
    bool reuse = arrlenu(state->free_placed_handles) > 0;
    placed->handle = reuse ? arrpop(state->free_placed_handles) : (uint32_t)arraddnindex(state->placed, 1);
    state->placed[placed->handle] = placed;
    id_table_insert(&state->ids, id.key, KIND_SCENE, placed->handle);
    return placed;
}

bool placed_scene_add(SceneState *state, const Event *event, Load *load, Error *error) {
    if (!check_id_is_free(state, event->id, error))
        return false;
    if (arrlenu(state->placed) - arrlenu(state->free_placed_handles) == MAX_SCENES)
        return fail_input(error, "there are more scenes than the limit of %d", MAX_SCENES);
    PlacedScene *placed = new_placed_scene(state, event->id, load->file);
    if (!state_file_use(state, load->file, error) || !take_fields(placed, event, error) ||
        !add_members(state, placed, event, error))
        return false;
    build_tracks(state, placed);
    return true;
}

static bool update_member(SceneState *state, const PlacedScene *placed, const Member *member, const Event *event,
                          Error *error) {
    if (member->kind == MEMBER_INSTANCE && is_alive(state, member)) {
        Event update = instance_event(state, placed, member, event);
        if (!state_instance_update(state, member->handle, &update, error))
            return false;
    }
    FieldSet rescaled = event->given & (BIT(SCALE) | BIT(MATRIX)) ? LIGHT_LENGTHS : 0;
    return !(event->given & TRANSFORM_FIELDS) || place_member(state, placed, member, rescaled, error);
}

bool placed_scene_update(SceneState *state, uint32_t handle, const Event *event, Error *error) {
    PlacedScene *placed = state->placed[handle];
    if (event->given & BIT(MESH))
        return fail_input(error, "\"%.200s\" is a scene, which has no \"mesh\"", placed->id);
    if (!take_fields(placed, event, error))
        return false;
    for (size_t i = 0; i < arrlenu(placed->members); i++)
        if (!update_member(state, placed, &placed->members[i], event, error))
            return false;
    if (placed->starting)
        build_tracks(state, placed);
    return true;
}

static double seconds_played(const SceneState *state, const PlacedScene *placed) {
    return MAX(state->scene.time - placed->start_time, 0);
}

// A node that holds still sends nothing, since a transform sent again would invalidate its pages.
static bool play_track(SceneState *state, PlacedScene *placed, const Track *track, Error *error) {
    if (arrlenu(track->members) > 0)
        gltf_pose(placed->gltf, track->animation, seconds_played(state, placed), placed->worlds);
    for (size_t i = 0; i < arrlenu(track->members); i++) {
        Member *member = &placed->members[track->members[i]];
        if (affine_equal(&member->world, &placed->worlds[member->node]))
            continue;
        member->world = placed->worlds[member->node];
        if (!place_member(state, placed, member, 0, error))
            return false;
    }
    return true;
}

// Lights go off before others come on, so that taking turns never passes a limit.
static bool play_switches(SceneState *state, PlacedScene *placed, Error *error) {
    gltf_switch(placed->gltf, placed->playing, seconds_played(state, placed), placed->switches);
    for (int on = 0; on <= 1; on++) {
        for (const Member *member = placed->members; member < arrend(placed->members); member++) {
            GltfSwitches switches = placed->switches[member->node];
            if (!is_alive(state, member))
                continue;
            if (member->kind == MEMBER_INSTANCE && switches.shown == on)
                state_instance_show(state, member->handle, on);
            if (member->kind == MEMBER_LIGHT && gltf_shines(switches) == on &&
                !state_light_switch(state, member->handle, on, error))
                return false;
        }
    }
    return true;
}

static bool play_scene(SceneState *state, PlacedScene *placed, Error *error) {
    if (placed->starting)
        placed->start_time = state->scene.time;
    placed->starting = false;
    for (size_t track = 0; track < arrlenu(placed->tracks); track++)
        if (!play_track(state, placed, &placed->tracks[track], error))
            return false;
    return !placed->gltf->has_switches || play_switches(state, placed, error);
}

bool placed_scenes_animate(SceneState *state, Error *error) {
    for (size_t i = 0; i < arrlenu(state->playing); i++) {
        PlacedScene *placed = state->placed[state->playing[i]];
        if (!play_scene(state, placed, error))
            return fail_within(error, "the animation of \"%.200s\"", placed->id);
    }
    return true;
}

static void free_placed_scene(SceneState *state, PlacedScene *placed) {
    drop_tracks(state, placed);
    state->placed[placed->handle] = NULL;
    texts_free(placed->mesh_names);
    free(placed->switches);
    arrfree(placed->members);
    free(placed->worlds);
    free(placed->id);
    free(placed);
}

void placed_scene_remove(SceneState *state, uint32_t handle) {
    PlacedScene *placed = state->placed[handle];
    // From the last, so that removing lights shifts few others.
    for (size_t i = arrlenu(placed->members); i-- > 0;) {
        const Member *member = &placed->members[i];
        if (member->kind == MEMBER_CAMERA)
            id_table_remove(&state->ids, member->key);
        else if (is_alive(state, member))
            (member->kind == MEMBER_LIGHT ? state_light_remove : state_instance_remove)(state, member->handle);
    }
    for (int view = 0; view < MAX_VIEWS; view++)
        if (state->views[view].follows.handle == handle)
            state->views[view].follows = (IdEntry){0};
    state_file_leave(state, placed->file);
    id_table_remove(&state->ids, key_of(placed->id));
    arrput(state->free_placed_handles, handle);
    free_placed_scene(state, placed);
}

void placed_scenes_free(SceneState *state) {
    arrfree(state->playing);
    for (size_t i = 0; i < arrlenu(state->placed); i++)
        if (state->placed[i])
            free_placed_scene(state, state->placed[i]);
    arrfree(state->placed);
    arrfree(state->free_placed_handles);
}
