// Culls the scene into canvases and rasterizes it (5 and 6). The cameras and both shadow paths share these steps, and
// their number does not depend on the scene.
#pragma once

#include "vsm/pass.h"

typedef struct {
    Pass *const *passes; // of one batch
    size_t count;
    const char *cull_stage, *raster_stage, *hzb_stage;
} Drawing;

// Ends with the HZB that the late pass tests against, where there is one.
void draw_main_pass(const Drawing *drawing);
void draw_late_pass(const Drawing *drawing);

// Builds the HZBs of the pages in `queue`, or of all the cameras' pages.
void draw_hzb(const Pass *pass, uint32_t queue);
// Without 64-bit atomics a camera's samples get their payloads by drawing again, once the depths are final.
void draw_camera_payloads(const Pass *pass);
