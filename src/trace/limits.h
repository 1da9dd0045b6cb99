// What a trace may hold. Past these, input is refused, and the GPU code relies on that. Lengths are in metres.
#pragma once

#define TRACE_VERSION 1

#define MAX_LINE_BYTES (256 << 20)
#define MAX_LINE_EVENTS (1 << 21)
#define MAX_TEXT_BYTES 4096 // an id, a label, a path or a setting
#define MAX_RECORD_SETTINGS 4096
#define MAX_FRAME_NUMBER 2000000000
#define MAX_FRAME_GAP 10000000
#define MAX_TIME 1e10 // seconds; room for a Unix time
#define MIN_FPS 0.001
#define MAX_FPS 1e6
#define MAX_RESOLUTION 8192

#define MAX_INSTANCES (1 << 22) // living at once, like the next five
#define MAX_MESHES (1 << 18)
#define MAX_LIVING_TRIANGLES (1 << 27) // each mesh counted once
#define MAX_SCENES (1 << 16)
#define MAX_LIGHTS 16384
#define MAX_DIRECTIONAL_LIGHTS 16
#define MAX_VIEWS 4
#define MAX_MESH_LODS 15 // besides the mesh itself

#define MAX_DISTANCE 1e7 // of a position from the origin, and an instance's size
#define MAX_SCALE 1e6
#define MIN_FOV_DEGREES 0.001
#define MAX_FOV_DEGREES 179
#define MIN_NEAR 0.001
#define DEFAULT_RANGE 10
#define MIN_RANGE 0.01
#define MAX_RANGE 1e5
#define MIN_CONE_DEGREES 0.001
#define MAX_CONE_DEGREES 89
#define MIN_LOD_BIAS (-8)
#define MAX_LOD_BIAS 16
#define MAX_SCREEN_SIZE 1000
#define MAX_WIND_REACH 1000
#define MAX_WIND_FREQUENCY 1000
