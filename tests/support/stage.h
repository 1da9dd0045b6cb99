// Writes scenes for the pipeline's tests, line by line. As in played.h, ' stands for ".
#pragma once

#include "support/played.h"

// Each is one event and a comma, so they follow each other without separators.
#define ADD(id, mesh, fields) "{'op':'add','id':'" id "','mesh':'" mesh "'," fields "},"
#define UPDATE(id, fields) "{'op':'update','id':'" id "'," fields "},"
#define REMOVE(id) "{'op':'remove','id':'" id "'},"
#define LIGHT(id, type, fields) "{'op':'light','id':'" id "','type':'" type "'," fields "},"
#define CAMERA(fields) "{'op':'camera'," fields "},"
#define SET(name, value) "{'op':'set','settings':{'" name "':" value "}},"
#define GROUND ADD("ground", "plane", "'scale':400")
// It receives shadows and costs no drawing.
#define BARE_GROUND ADD("ground", "plane", "'scale':400,'cast_shadow':false")
#define SUN LIGHT("sun", "directional", "'direction':[0.4,-1,0.3]")
#define ONLOOKER CAMERA("'position':[0,4,9],'look_at':[0,0,0]")

// The trace starts with the meshes box, plane and sphere.
void trace_begin(int width, int height);
// A line with these events.
void trace_add(int frame, const char *format, ...) PRINTF_LIKE(2);
// The same from a list, which reads better where there are many.
#define trace_at(frame, ...) trace_add(frame, "%s", ALL(__VA_ARGS__))
#define ALL(...) joined_texts((const char *const[]){__VA_ARGS__, NULL})
const char *joined_texts(const char *const *texts);
// Lets the trace run up to and including `last_frame`, and returns its path.
const char *trace_end(int last_frame);

// Turned boxes and spheres with ids from 0, some mirrored, up to 3 m above `center`. Without `fields`, 3 in 5 are
// Nanite.
void trace_add_clutter(uint64_t seed, int count, Vec3 center, double reach, const char *fields);

// The arrays are stb_ds's.
typedef struct {
    Vec3 *positions;
    int *indices;
} Outline;

// Leaves out a triangle that names a vertex twice.
void outline_add_quad(Outline *outline, int a, int b, int c, int d);
// Empties the outline.
void trace_add_mesh(const char *id, Outline *outline, bool two_sided);

double random_between(uint64_t *seed, double low, double high);
int random_below(uint64_t *seed, int end);
// MurmurHash3's finalizer.
uint32_t murmur_mix(uint32_t x);
