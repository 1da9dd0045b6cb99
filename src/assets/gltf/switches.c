// Animations that turn nodes and lights on and off. A property is on while any of its numbers is above 0.
#include "assets/gltf/model.h"
#include "base/memory.h"

static const Track *playing_track(const Model *model, uint32_t node, TrackKind kind, GltfPlaying playing) {
    const Track *tracks = model->motion->nodes[node].tracks;
    for (size_t i = 0; i < arrlenu(tracks); i++)
        if (tracks[i].kind == kind && tracks[i].animation >= playing.first && tracks[i].animation < playing.end)
            return &tracks[i];
    return NULL;
}

static uint32_t light_motion(const Model *model, uint32_t node) {
    return model_count(model, NODES) + model->file_nodes[node].light;
}

static void follow(const Model *model, const Track *track, double seconds, bool *on) {
    if (!track)
        return;
    double time = motion_looped_time(model->motion, track->animation, seconds);
    *on = false;
    for (uint32_t i = 0; i < track->width; i++)
        *on |= track_number(track, i, time) > 0;
}

void gltf_switch(const Gltf *gltf, GltfPlaying playing, double seconds, GltfSwitches *switches) {
    const Model *model = gltf->model;
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        const GltfNode *node = &gltf->nodes[i];
        uint32_t source = model->node_sources[i];
        follow(model, playing_track(model, source, TRACK_VISIBLE, playing), seconds, &switches[i].visible);
        switches[i].shown = switches[i].visible && (node->parent == NONE || switches[node->parent].shown);
        if (!node->light || model->file_nodes[source].light == NONE)
            continue;
        uint32_t light = light_motion(model, source);
        follow(model, playing_track(model, light, TRACK_INTENSITY, playing), seconds, &switches[i].intense);
        follow(model, playing_track(model, light, TRACK_COLOUR, playing), seconds, &switches[i].coloured);
    }
}

static bool may_be_on(const Model *model, const Track *track, bool at_rest) {
    if (!track)
        return at_rest;
    for (uint32_t i = 0; i < track->width; i++)
        if (track_range(track, i, 0, model->motion->durations[track->animation]).max > 0)
            return true;
    return false;
}

bool gltf_light_may_shine(const Gltf *gltf, uint32_t node, GltfPlaying playing) {
    const Model *model = gltf->model;
    if (!gltf->nodes[node].light)
        return false;
    for (uint32_t at = node; at != NONE; at = gltf->nodes[at].parent)
        if (!may_be_on(model, playing_track(model, model->node_sources[at], TRACK_VISIBLE, playing),
                       gltf->nodes[at].switches.visible))
            return false;
    if (model->file_nodes[model->node_sources[node]].light == NONE)
        return true;
    uint32_t light = light_motion(model, model->node_sources[node]);
    GltfSwitches rest = gltf->nodes[node].switches;
    return may_be_on(model, playing_track(model, light, TRACK_INTENSITY, playing), rest.intense) &&
           may_be_on(model, playing_track(model, light, TRACK_COLOUR, playing), rest.coloured);
}

bool visibility_is_animated(const Model *model, uint32_t node) {
    return playing_track(model, node, TRACK_VISIBLE, (GltfPlaying){0, NONE}) != NULL;
}
