// A stream is the passes that go to one of the device's queues. Most passes are too small to fill a GPU, so there the
// cameras have a stream of their own, which draws the next frames while the main one works on this frame's shadows.
// Each stream keeps its own copy of the scene, and only the cameras' samples pass from one to the other.
#pragma once

typedef enum { MAIN_STREAM, CAMERA_STREAM, MAX_STREAMS } Stream;

#define FRAMES_IN_FLIGHT 3
