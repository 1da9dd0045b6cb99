// The passes that cull the scene into a target set and rasterize it (5 and 6). The cameras and both shadow paths share
// them, and their number does not depend on the scene.
#pragma once

#include "vsm/pass.h"

typedef struct {
    PassList *list;
    TargetSet *set;
    const char *cull_stage, *raster_stage, *hzb_stage;
    bool hardware; // rather than the compute rasterizer
    bool fates;    // VARIANT_FATES
} Drawing;

// Adds a pass that followers leave to their leader. They take its counts.
void draw_add(const Drawing *drawing, Pass pass);

// From the scene to candidates.
void draw_add_culling(const Drawing *drawing);
// Draws the candidates that the previous frame's depths do not hide.
void draw_add_main_pass(const Drawing *drawing);
// Builds HZBs of that, and draws those of the rest that they do not hide.
void draw_add_post_pass(const Drawing *drawing);
// Draws the non-Nanite casters that the frame's last HZBs do not hide.
void draw_add_non_nanite_round(const Drawing *drawing);
// Builds the HZBs of the pages in `queue`, or of all the cameras' pages, in frames that have the rule.
void draw_add_hzb(const Drawing *drawing, uint32_t queue, uint32_t rule);
// Without 64-bit atomics a camera's samples get their payloads by drawing again, once the depths are final.
void draw_add_camera_payloads(const Drawing *drawing);
