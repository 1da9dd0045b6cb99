// The reasons for which a cached texel may differ from a fresh one. Verification finds them, and pictures show them.
#ifndef COMMON_STALENESS_H
#define COMMON_STALENESS_H

// Why a texel is stale. Where several apply the highest is reported.
#define STALE_NONE 0u
#define STALE_DEFERRED 1u
#define STALE_DISTANT_LIGHT 2u
#define STALE_COARSE_PAGE 3u
#define STALE_MESH_LOD 4u
#define STALE_DRAW_DISTANCE 5u
#define STALE_WIND_START 6u
#define STALE_STREAMED_LOD 7u
#define STALE_DOUBLE_SHADOW 8u
#define STALE_WIND_BOUNDS 9u
#define STALE_RIGID 10u
#define STALE_STATIC 11u
#define STALE_UNEXPLAINED 12u
#define STALE_REASONS 13u

// A blame is a reason above an instance's name, which is an index in the host's table, or 0 if it is not known.
#define BLAME_SHIFT 28u
#define BLAME_NAME 0x0fffffffu

#endif
