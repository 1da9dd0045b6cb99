// A camera's poses over time, in glTF space, and their values at each frame of a trace.
#pragma once

#include "base/error.h"
#include "base/maths.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double time; // seconds from the first pose; never falls
    Vec3 position;
    Quat rotation;
    double fov; // horizontal degrees; 0 if the path has none
    bool cut;   // the camera jumps here, and waits at the pose before until then
    char *mark; // or NULL
} CameraPose;

typedef struct {
    CameraPose *poses;     // stb_ds; at least one
    char *description;     // for people
    bool poses_are_frames; // a game's own, which are replayed one for one
} CameraPath;

void camera_path_free(CameraPath *path);

// The first three are a trace's spaces.
typedef enum { PATH_GLTF, PATH_UNREAL, PATH_UNITY, PATH_BLENDER, PATH_TUM, PATH_KITTI, PATH_SPACE_DEFAULT } PathSpace;
#define PATH_SPACE_CHOICES "gltf|unreal|unity|blender|tum|kitti"

typedef struct {
    const char *file;
    PathSpace space; // by default the format's own, or glTF's for a table
    double rate;     // rows a second where they have no time; 0 for 10 in a KITTI file and `fps` in a table
    double fps;
    Vec3 origin; // added to every position, in glTF space
} PathFileOptions;

// A table with named columns, a TUM trajectory, KITTI poses, Unreal's capture or BugItGo lines. Free the path whether
// or not this fails.
bool camera_path_read(CameraPath *path, const PathFileOptions *options, Error *error);

// Such a path most likely has the wrong space or origin.
void camera_path_warn_if_far(const CameraPath *path, Box scene);

// The time of the last pose.
double camera_path_duration(const CameraPath *path);
// The frames that it takes to reach the pose at `seconds`, that one's included.
double frames_through(double seconds, double fps);

// Start with {.path, .fps}.
typedef struct {
    const CameraPath *path;
    double fps;
    size_t reached; // poses
} PathSampler;

// Frames never fall from call to call, and have a fraction where a trace's clock is uneven. The result has the cut and
// the last mark of the poses passed since the call before.
CameraPose path_sample(PathSampler *sampler, double frame);
