// Animation channels, as tracks on the nodes that they move.
#include "assets/gltf/model.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define MAX_KEY_VALUE 1e15

// Tracks outlive the file, so the Motion owns a float copy of each accessor that they use.
static const float *load_keys(Model *model, uint32_t index, uint32_t width, bool are_times, uint32_t *count) {
    Accessor accessor;
    if (!load_accessor(model, index, width, &accessor))
        return NULL;
    *count = accessor.count;
    float **keys = &model->motion->keys[2 * index + are_times];
    size_t number_count = (size_t)accessor.count * width;
    if (*keys || !model_reserve(model, number_count * sizeof(float)))
        return *keys;
    *keys = NEW_ARRAY(float, number_count);
    for (size_t i = 0; i < number_count && !model->failed; i++) {
        double number = accessor_number(&accessor, (uint32_t)(i / width), (uint32_t)(i % width));
        if (!(fabs(number) <= MAX_KEY_VALUE))
            model_fail(model, "a keyframe has the value %g", number);
        else if (are_times && i > 0 && number < (*keys)[i - 1])
            model_fail(model, "its keyframes' times fall from %g to %g", (*keys)[i - 1], number);
        else
            (*keys)[i] = (float)number;
    }
    return model_check(model, ACCESSORS, index) ? *keys : NULL;
}

static bool read_sampler(Model *model, const cJSON *sampler, Track *track) {
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    track->interpolation = field_choice(model, sampler, "interpolation", interpolations);
    uint32_t input = required_index(model, sampler, "input", ACCESSORS);
    uint32_t output = required_index(model, sampler, "output", ACCESSORS);
    uint32_t element_width = track->kind == TRACK_WEIGHTS ? 1 : track->width;
    uint32_t element_count = 0;
    track->times = load_keys(model, input, 1, true, &track->key_count);
    track->values = load_keys(model, output, element_width, false, &element_count);
    if (model->failed)
        return false;
    size_t needed = (size_t)track->key_count * (track->width / element_width) *
                    (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (element_count != needed)
        return model_fail(model, "a sampler has %u values where its keyframes need %zu", element_count, needed);
    return track->key_count > 0;
}

// For a pointer such as "/nodes/7/scale": the 7, with "scale" in `path`. NONE if it points elsewhere.
static uint32_t pointed_index(const Model *model, const char *pointer, const char *prefix, Table table,
                              const char **path) {
    if (!text_starts_with(pointer, prefix))
        return NONE;
    char *end;
    unsigned long index = strtoul(pointer + strlen(prefix), &end, 10);
    *path = end + (*end == '/');
    return index < model_count(model, table) ? (uint32_t)index : NONE;
}

// False for a channel that changes no shadow. KHR_animation_pointer spells a node's targets as a path does.
static bool read_target(Model *model, const cJSON *json, uint32_t *node, Track *track) {
    static const char *const paths[] = {
        "translation", "rotation", "scale", "weights", "extensions/KHR_node_visibility/visible", "intensity", "color"};
    const char *path = field_text(model, json, "path", "");
    const char *pointer = field_text(model, extension(json, "KHR_animation_pointer"), "pointer", "");
    *node = *pointer ? pointed_index(model, pointer, "/nodes/", NODES, &path) : field_index(model, json, "node", NODES);
    uint32_t light = pointed_index(model, pointer, "/extensions/KHR_lights_punctual/lights/", LIGHTS, &path);
    while (track->kind < COUNT_OF(paths) && strcmp(path, paths[track->kind]) != 0)
        track->kind++;
    if (track->kind == COUNT_OF(paths) || (track->kind >= TRACK_INTENSITY ? light : *node) == NONE)
        return false;
    uint32_t mesh = light == NONE ? model->file_nodes[*node].mesh : NONE;
    const uint32_t widths[] = {3, 4, 3, mesh == NONE ? 0 : model->meshes[mesh].target_count, 1, 1, 3};
    track->width = widths[track->kind];
    if (light != NONE)
        *node = model_count(model, NODES) + light;
    return track->width > 0;
}

// Returns the time of its last keyframe.
static double read_channel(Model *model, const cJSON *json, const cJSON **samplers, uint32_t animation) {
    Track track = {.animation = animation};
    uint32_t node;
    uint32_t sampler = field_integer(model, json, "sampler", NONE);
    if (sampler >= arrlenu(samplers)) {
        model_fail(model, "a channel's \"sampler\" does not exist");
        return 0;
    }
    if (!read_target(model, field(json, "target"), &node, &track) || !read_sampler(model, samplers[sampler], &track))
        return 0;
    model->has_switches |= track.kind >= TRACK_VISIBLE;
    MotionNode *moved = &model->motion->nodes[node];
    if (!motion_track(moved, animation, track.kind))
        arrput(moved->tracks, track);
    return track.times[track.key_count - 1];
}

static double read_channels(Model *model, const cJSON *json, uint32_t animation) {
    const cJSON **samplers = NULL;
    for (const cJSON *sampler = field_array(model, json, "samplers"); sampler; sampler = sampler->next)
        arrput(samplers, sampler);
    double duration = 0;
    for (const cJSON *item = field_array(model, json, "channels"); item && !model->failed; item = item->next)
        duration = fmax(duration, read_channel(model, item, samplers, animation));
    arrfree(samplers);
    return duration;
}

bool load_animations(Model *model) {
    uint32_t count = model_count(model, ANIMATIONS);
    if (count > MAX_GLTF_ANIMATIONS)
        return model_fail(model, "it has %u animations, and the limit is %u", count, MAX_GLTF_ANIMATIONS);
    for (uint32_t i = 0; count > 0 && i < 2 * model_count(model, ACCESSORS); i++)
        arrput(model->motion->keys, NULL);
    for (uint32_t i = 0; i < model_count(model, LIGHTS); i++)
        arrput(model->motion->nodes, ((MotionNode){.parent = NONE}));
    NameSet *names = NULL;
    for (uint32_t i = 0; i < count && !model->failed; i++) {
        const cJSON *json = model->tables[ANIMATIONS][i];
        GltfAnimation animation = {
            model_unique_name(model, &names, cJSON_GetStringValue(field(json, "name")), "animation", i),
            read_channels(model, json, i)};
        arrput(model->animations, animation);
        arrput(model->motion->durations, animation.duration);
        model_check(model, ANIMATIONS, i);
    }
    shfree(names);
    return !model->failed;
}
