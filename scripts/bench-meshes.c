// What loading a mesh costs, and what its levels of detail save. `make bench-meshes` runs it on a generated mesh of a
// million triangles and on any glTF files in MESHES, with an empty cache.
#include "assets/clusters.h"
#include "base/clock.h"
#include "base/memory.h"

#include <stdio.h>
#include <sys/resource.h>

enum { SIDE = 708 };

// Hills on hills, with detail at every scale.
static Mesh *terrain(Error *error) {
    float *positions = NEW_ARRAY(float, 3 * (SIDE + 1) * (SIDE + 1));
    uint32_t *indices = NULL;
    for (uint32_t i = 0; i < (SIDE + 1) * (SIDE + 1); i++) {
        uint32_t x = i % (SIDE + 1);
        uint32_t z = i / (SIDE + 1);
        positions[3 * i] = (float)x;
        positions[3 * i + 2] = (float)z;
        for (int wave = 2; wave < SIDE; wave *= 3)
            positions[3 * i + 1] += (float)(0.2 * wave * exact_sin((x + 0.3 * z) / wave) * exact_cos(1.0 * z / wave));
        const uint32_t corners[] = {0, SIDE + 1, 1, 1, SIDE + 1, SIDE + 2};
        for (int k = 0; x < SIDE && z < SIDE && k < 6; k++)
            arrput(indices, i + corners[k]);
    }
    Mesh *mesh = mesh_from_arrays(positions, (SIDE + 1) * (SIDE + 1), indices, arrlenu(indices) / 3, false, error);
    free(positions);
    arrfree(indices);
    return mesh;
}

static unsigned triangles_at(const ClusterSet *set, double error) {
    unsigned count = 0;
    for (const Cluster *cluster = set->clusters; cluster < set->clusters + set->cluster_count; cluster++)
        count += cluster->own.error <= error && cluster->parent.error > error ? cluster->triangle_count : 0;
    return count;
}

// `path` is NULL for the generated mesh.
static void measure(const char *path) {
    Error error;
    double start = clock_seconds();
    Mesh *mesh = path ? mesh_from_gltf(path, &error) : terrain(&error);
    if (!mesh) {
        error_print(&error);
        exit(error.status);
    }
    double read = clock_seconds();
    clock_t processor = clock();
    clusters_free(clusters_build(mesh));
    processor = clock() - processor;
    double built = clock_seconds();
    ClusterSet *set = clusters_build(mesh);
    printf("%s: %u triangles, read in %.3f s, built in %.2f s (%.2f s of processor), from the cache in %.3f s\n",
           path ? path : "terrain", mesh->triangle_count, read - start, built - read,
           (double)processor / CLOCKS_PER_SEC, clock_seconds() - built);
    printf("  %u levels, %.0f triangles a cluster; triangles by texels across the diagonal:", set->level_count,
           (double)set->triangle_count / set->cluster_count);
    for (int texels = 2048; texels >= 4; texels /= 2)
        printf(" %d: %u", texels, triangles_at(set, 2 * vec3_length(box_extent(mesh->bounds)) / texels));
    printf("\n");
    clusters_free(set);
    mesh_free(mesh);
}

int main(int argc, char **argv) {
    measure(NULL);
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory: %ld MB\n", usage.ru_maxrss / 1024);
    return 0;
}
