// The chain that `auto_lods` gives a mesh. Each LOD is a cut through its clusters at one error, so it needs no geometry
// and no posing of its own.
#pragma once

#include "assets/clusters.h"

#define MAX_AUTO_LODS 7

typedef struct {
    double screen_size;
    float error;
} AutoLod;

// `radius` is that of the mesh's bounding sphere. Returns how many LODs there are, by falling screen size.
uint32_t auto_lods_choose(const ClusterSet *set, double radius, AutoLod lods[MAX_AUTO_LODS]);

static inline bool auto_lod_holds(AutoLod lod, const Cluster *cluster) {
    return cluster->own.error <= lod.error && lod.error < cluster->parent.error;
}
