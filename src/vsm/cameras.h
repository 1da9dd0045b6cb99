// The camera pass's grids of samples. Marking reads one pixel in each stride, so only those are drawn.
#pragma once

#include "mark/pixels.h"
#include "settings/settings.h"
#include "vsm/gpu_scene.h"
#include "vsm/raster_target.h"

// The settings that the camera pass depends on. Configurations share a replay only while these agree.
typedef struct {
    uint32_t stride[2];
    double screen_percentage;
    DistanceScales distance_scales;
    bool translucency;
    uint32_t error_samples; // the truth is found once for all configurations too
} CameraRules;

// A view's opaque surfaces, or one of the layers in front of them.
typedef struct {
    uint32_t view;
    bool every_pixel;    // and every layer, for a feature. These grids come last, and marking skips them.
    Receivers receivers; // without the samples' address
} Grid;

typedef struct {
    TargetSet *set;
    bool every_pixel; // the next frame has such grids
    Grid *grids;      // stb_ds arrays, parallel; this frame's
    Map *maps;
    Map *previous_maps;
} Cameras;

CameraRules camera_rules(const Settings *settings);
bool camera_rules_equal(CameraRules a, CameraRules b);
// In pixels after r.ScreenPercentage: at unit distance with perspective, and in metres without.
double camera_pixel_size(const Camera *camera, CameraRules rules);
// The view's grid under these rules, without a place for its samples.
Receivers camera_receivers(const Camera *camera, CameraRules rules);

// Lays out this frame's grids.
void cameras_update(Cameras *cameras, const Scene *scene, CameraRules rules, const SceneTotals *totals);
// Whether cameras_plan() replaces buffers that frames in flight use.
bool cameras_need_idle(const Cameras *cameras);
void cameras_plan(Cameras *cameras, TargetFrame *frame, const GpuScene *gpu_scene);
void cameras_free(Cameras *cameras);
