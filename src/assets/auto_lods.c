#include "assets/auto_lods.h"

#include "base/memory.h"

// Of the LOD before. A little over half, since the simplifier's own steps are.
#define TRIANGLE_SHARE 0.55
// A LOD takes over where its error is one pixel on a screen of so many rows.
#define SCREEN_ROWS 1080
// Of the LOD before, and for the first of the whole screen. It keeps LODs with hardly any error apart.
#define LARGEST_SIZE_SHARE 0.75

// How the cut's triangles change as its error passes a value.
typedef struct {
    float error;
    int32_t triangles;
} CutStep;

static int compare_steps(const void *left, const void *right) {
    const CutStep *a = left, *b = right;
    return (a->error > b->error) - (a->error < b->error);
}

uint32_t auto_lods_choose(const ClusterSet *set, double radius, AutoLod lods[MAX_AUTO_LODS]) {
    if (set->level_count < 2)
        return 0;
    size_t step_count = (size_t)2 * set->cluster_count;
    CutStep *steps = NEW_ARRAY(CutStep, step_count);
    for (size_t i = 0; i < set->cluster_count; i++) {
        const Cluster *cluster = &set->clusters[i];
        steps[2 * i] = (CutStep){cluster->own.error, (int32_t)cluster->triangle_count};
        steps[2 * i + 1] = (CutStep){cluster->parent.error, -(int32_t)cluster->triangle_count};
    }
    qsort(steps, step_count, sizeof *steps, compare_steps);

    uint32_t count = 0;
    double triangles = 0, last_triangles = 0, last_size = 1;
    // The last steps are the roots', which nothing replaces.
    for (const CutStep *step = steps; step->error < ROOT_ERROR && count < MAX_AUTO_LODS; step++) {
        triangles += step->triangles;
        if (step[1].error == step->error || (step->error > 0 && triangles > last_triangles * TRIANGLE_SHARE))
            continue;
        last_triangles = triangles;
        if (step->error == 0)
            continue;
        last_size = MIN(2 * radius / step->error / SCREEN_ROWS, last_size * LARGEST_SIZE_SHARE);
        lods[count++] = (AutoLod){last_size, step->error};
    }
    free(steps);
    return count;
}
