// An optional part of the pipeline. It adds passes of its own, and owns their buffers and uniforms. The core knows no
// feature, and calls each only through this table; a feature's own struct starts with it.
#pragma once

#include "vsm/frame.h"

// The places in the list of passes where a feature may add its own.
typedef enum { AT_START, BEFORE_MARKING, AFTER_MARKING, AFTER_ALLOCATION, AFTER_DRAWING } InsertionPoint;

typedef struct Feature Feature;

// All functions but `add_passes` and `free` are optional.
struct Feature {
    bool needs_fates;     // the pools' candidates must record whether they were drawn (VARIANT_FATES)
    bool extends_cameras; // it adds passes to the cameras' set, which must then be in the main stream
    bool needs_scene;     // each frame is delivered before the scene moves on, so only one is in flight

    // Once for each point, in order, when the pipeline is made.
    void (*add_passes)(Feature *feature, PassList *list, InsertionPoint point);
    // Whether the cameras must draw every pixel of the frame, besides the samples that marking reads.
    bool (*needs_every_pixel)(const Feature *feature, int64_t frame);
    // Whether a configuration must draw, although no output needs it. Only a reset of its cache may change that.
    bool (*needs_drawing)(const Feature *feature, size_t configuration);
    // Once for each frame, before the caches' plans: sets what Lights leaves to features. It may drain the pipeline.
    bool (*direct_lights)(Feature *feature, Frame *frame, const Scene *scene, Error *error);
    // Once for each frame, after the core's plan: takes what it needs from the scene. Earlier frames may yet be
    // recorded again, so what it keeps for recording goes in an array by Frame.ring_index.
    bool (*plan)(Feature *feature, Frame *frame, const Scene *scene, Error *error);
    // Both run each time that the frame is recorded, which may be several times. `bind` comes before the passes, and
    // stores their own uniforms. `read_back` comes after them, and records copies to the host.
    void (*bind)(Feature *feature, Frame *frame);
    void (*read_back)(Feature *feature, Frame *frame);
    // Once the frame has run: adds to a result that has its stats.
    void (*collect)(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result);
    void (*free)(Feature *feature);
};

// Over a pipeline's features that have the function or the flag, as pointers into its array.
#define EACH_FEATURE(feature, pipeline, function) \
    for (Feature * *(feature) = (pipeline)->features; (feature) && *(feature); (feature)++) \
        if ((*(feature))->function)
