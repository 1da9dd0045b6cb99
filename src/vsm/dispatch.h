// What a pass comes to in one frame. One dispatch serves any number of configurations.
#pragma once

#include "vsm/pass.h"

// Where one of the frame's ActiveSets is. With a lone configuration none is uploaded: this is zeroed, and means all.
typedef struct {
    GpuUpload upload;
} Active;

typedef struct {
    uint32_t columns, rows; // of groups, for each configuration; there may be at most MAX_GROUPS rows
    uint32_t variant;       // besides the pass's
    uint32_t index;         // added to the pass's
    Spirv code;             // instead of the pass's shader
    uint32_t own_uniforms;  // instead of the pass's
    bool after_barrier;     // it depends on the pass's earlier dispatches
    bool once;              // it looks at all configurations itself, so it is not repeated for each
    // Set by the functions below.
    const Pass *pass;
    GpuPlace indirect;
    uint64_t list;           // PassArguments.configurations
    uint32_t configurations; // in that list, and so the groups along z
} Dispatch;

// These pass over a dispatch of no groups.
void dispatch_add(Frame *frame, const Pass *pass, Dispatch dispatch);
// For the configurations that are in the set when it runs. The dispatch is indirect, through ActiveSet.dispatches at
// `number`, so all calls of a frame with one set and number must give the same size.
void dispatch_add_for_active(Frame *frame, const Pass *pass, Dispatch dispatch, Active active, uint32_t number);
// `each` has an entry for each configuration. Those with the same code, variant and index become one dispatch,
// of their largest size. They must agree in `own_uniforms`. An entry of no columns is left out.
void dispatch_add_grouped(Frame *frame, const Pass *pass, const Dispatch *each);

// All of a pass's dispatches in this frame, from its declared size or its callback. There are none if its `rules` or
// `has_work` say so.
void dispatch_add_all(Frame *frame, const Pass *pass);
// The largest value of a count in the uniforms, such as OF_CONFIGURATION(target.map_count).
uint32_t largest_count(const Frame *frame, const Pass *pass, size_t offset);
