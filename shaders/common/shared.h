// Lets a header compile as both C and GLSL. Buffers use GLSL's scalar layout, which is C's.
#ifndef COMMON_SHARED_H
#define COMMON_SHARED_H

#ifdef VULKAN
#define SHARED_STRUCT(Name) struct Name
#else
#include <stdint.h>
#define SHARED_STRUCT(Name) \
    typedef struct Name Name; \
    struct Name
typedef uint32_t uint;
// clang-format off
typedef struct { float x, y; } vec2;
typedef struct { float x, y, z; } vec3;
typedef struct { float x, y, z, w; } vec4;
typedef struct { int32_t x, y; } ivec2;
typedef struct { int32_t x, y, z; } ivec3;
typedef struct { int32_t x, y, z, w; } ivec4;
typedef struct { uint32_t x, y; } uvec2;
typedef struct { uint32_t x, y, z, w; } uvec4;
// clang-format on
#endif

#define NONE 0xffffffffu

#endif
