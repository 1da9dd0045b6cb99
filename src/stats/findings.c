#include "stats/findings.h"

const StaleReason stale_reasons[STALE_REASONS] = {
    [STALE_NONE] = {"none", "not stale"},
    [STALE_DEFERRED] = {"deferred", "a budget put the page's redraw off"},
    [STALE_DISTANT_LIGHT] = {"distant_light", "a distant light is redrawn only in its turn"},
    [STALE_COARSE_PAGE] = {"coarse_page", "coarse pages in mode 2 ignore dynamic casters' movement"},
    [STALE_MESH_LOD] = {"mesh_lod", "the page holds another LOD than the camera now picks"},
    [STALE_DRAW_DISTANCE] = {"draw_distance", "an instance has gone out of range since the page was drawn"},
    [STALE_WIND_START] = {"wind_start", "wind that starts is drawn a frame late"},
    [STALE_STREAMED_LOD] = {"streamed_lod", "the page holds a level of detail from before resident_lod changed"},
    [STALE_DOUBLE_SHADOW] = {"double_shadow",
                             "an instance started to deform, and its old shadow stays in the static layer"},
    [STALE_WIND_BOUNDS] = {"wind_bounds", "wind moves an instance past its bounds"},
    [STALE_RIGID] = {"rigid", "a rigid instance's wind or animation invalidates nothing"},
    [STALE_STATIC] = {"static", "a static instance's movement invalidates nothing"},
    [STALE_UNEXPLAINED] = {"unexplained", "no rule of the model accepts it"},
};
