// Scenes and models that several of the pipeline's tests use.
#pragma once

#include "support/stage.h"

// Loads the file that gltf_write() wrote.
#define MODEL "{'op':'mesh','id':'model','file':'model.gltf'},"

// One local light of each type, around the origin.
#define LAMPS \
    LIGHT("spot", "spot", "'position':[5,7,3],'direction':[-0.6,-1,-0.4],'range':20,'cone':50") \
    LIGHT("point", "point", "'position':[0.5,4.5,1],'range':14") \
    LIGHT("rect", "rect", "'position':[-6,4,2],'direction':[1,-0.5,0],'range':16,'size':[2,1]")

typedef enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648, REPEAT = 10497 } GltfWrap;

// The MODEL: a two-sided square of 2 m with a random 5x3 mask, whose coordinates run from -1.3 to 2.1.
void write_masked_card(GltfWrap wrap_u, GltfWrap wrap_v);

// Defines the mesh "figure", which has the clip "pace".
const char *figure_mesh(void);

// Eight frames with every kind of light and caster, much occlusion, moves, a cut and a moving sun.
const char *busy_trace(void);
