// The uniforms of noise.comp.
#ifndef SCENE_NOISE_H
#define SCENE_NOISE_H

#include "common/shared.h"

SHARED_STRUCT(Noise) {
    QuadArray quads;
    uint count;
    uint seed;
};

#endif
