// Lets a header compile as both C and GLSL. Buffers use GLSL's scalar layout, which is C's.
#ifndef COMMON_SHARED_H
#define COMMON_SHARED_H

#ifdef VULKAN
#define SHARED_STRUCT(Name) struct Name
#define SHARED_FUNCTION
#define DeviceAddress uvec2
// An array in a buffer: its address in C, and `name.at[i]` in GLSL.
#define SHARED_ARRAY(Name, Type, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name { \
        Type at[]; \
    }
#else
#include <stdbool.h>
#include <stdint.h>
#define SHARED_STRUCT(Name) \
    typedef struct Name Name; \
    struct Name
#define SHARED_FUNCTION static inline
#define SHARED_ARRAY(Name, Type, alignment) typedef uint64_t Name
typedef uint32_t uint;
typedef uint64_t DeviceAddress;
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

SHARED_ARRAY(WordArray, uint, 4);
SHARED_ARRAY(PairArray, uvec2, 8);
SHARED_ARRAY(QuadArray, uvec4, 16);
SHARED_ARRAY(Vec4Array, vec4, 16);

#endif
