// Plays traces that a test writes in place. In their text, ' stands for ".
#pragma once

#include "base/memory.h"
#include "scene/playback.h"
#include "support/testing.h"

#define TRACE_HEADER "{'format':'vsmsim-trace','version':1}\n"
#define BOX_MESH "{'op':'mesh','id':'box','shape':'box'}"
// A whole line.
#define FRAME(number, events) "{'frame':" #number ",'events':[" events "]}\n"

// Writes a scratch file, and returns its path.
const char *quoted_file(const char *name, const char *text);

// One trace plays at a time, without clusters. These return the Scene of its first frame, and of its next.
const Scene *play(const char *trace);
const Scene *play_with(PlaybackOptions options);
const Scene *play_next(void);
Playback *playing(void);
// Plays the file to the fault that it must have, and returns the message.
const char *fault_of(const char *path);

// These fail the test when there is none.
const Instance *instance_named(const char *id);
const Light *light_named(const char *id);

#define assert_vec3(vector, ex, ey, ez) check_vec3(vector, (Vec3){ex, ey, ez}, __FILE__, __LINE__)
void check_vec3(Vec3 value, Vec3 expected, const char *file, int line);
