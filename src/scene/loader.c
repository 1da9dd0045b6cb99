#include "scene/loader.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

// Bounds what is loaded in vain when an event in between fails.
enum { MAX_LOADS_AT_ONCE = 64 };

static Mesh *load_inline_mesh(const ArrayFields *arrays, Space space, Error *error) {
    const Vec3 *points = arrays->positions.items;
    float *positions = NEW_ARRAY(float, 3 * arrays->positions.count);
    for (size_t i = 0; i < arrays->positions.count; i++) {
        positions[3 * i] = (float)points[i].x;
        positions[3 * i + 1] = (float)points[i].y;
        positions[3 * i + 2] = (float)points[i].z;
    }
    const uint32_t *corners = arrays->indices.items;
    uint32_t *indices = NEW_ARRAY(uint32_t, 3 * arrays->indices.count);
    size_t reversed = space_is_clockwise(space);
    for (size_t i = 0; i < 3 * arrays->indices.count; i += 3) {
        indices[i] = corners[i];
        indices[i + 1] = corners[i + 1 + reversed];
        indices[i + 2] = corners[i + 2 - reversed];
    }
    Mesh *mesh =
        mesh_from_arrays(positions, arrays->positions.count, indices, arrays->indices.count, arrays->two_sided, error);
    free(positions);
    free(indices);
    return mesh;
}

static bool keep_mesh(Load *load, Mesh *mesh) {
    arrput(load->meshes, mesh);
    return mesh != NULL;
}

static bool load_scene(Load *load, const char *path) {
    load->gltf = gltf_open(path, &load->error);
    for (uint32_t i = 0; load->gltf && i < load->gltf->mesh_count; i++)
        if (!keep_mesh(load, gltf_mesh(load->gltf, i, &load->error)))
            return false;
    return load->gltf != NULL;
}

static void run_load(void *context, size_t index) {
    const Loader *loader = context;
    Load *load = &loader->loads[index];
    const Event *event = load->event;
    if (event->given & BIT(FILE)) {
        char *path = path_from_trace(loader->trace_path, event->file);
        load->ok = event->op == OP_SCENE ? load_scene(load, path) : keep_mesh(load, mesh_from_gltf(path, &load->error));
        free(path);
    } else if (event->given & BIT(SHAPE)) {
        load->ok = keep_mesh(load, mesh_from_shape((Shape)event->arrays.shape));
    } else {
        load->ok = keep_mesh(load, load_inline_mesh(&event->arrays, loader->space, &load->error));
    }
}

static void drop_loads(Loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->loads); i++) {
        Load *load = &loader->loads[i];
        for (size_t mesh = 0; mesh < arrlenu(load->meshes); mesh++)
            if (load->meshes[mesh])
                mesh_free(load->meshes[mesh]);
        arrfree(load->meshes);
        if (load->gltf)
            gltf_close(load->gltf);
    }
    arrclear(loader->loads);
    loader->taken = 0;
}

static void gather_loads(Loader *loader, const TraceLine *lines, size_t line_count, size_t index) {
    for (const TraceLine *line = lines; line < lines + line_count; line++, index = 0) {
        if (line->frame != lines->frame || line->fault)
            return;
        const Event *events = line->events.items;
        for (; index < line->events.count && arrlenu(loader->loads) < MAX_LOADS_AT_ONCE; index++)
            if (events[index].op == OP_MESH || events[index].op == OP_SCENE)
                arrput(loader->loads, ((Load){.event = &events[index]}));
    }
}

Load *loader_take(Loader *loader, const TraceLine *lines, size_t line_count, size_t index) {
    if (loader->taken == arrlenu(loader->loads)) {
        drop_loads(loader);
        gather_loads(loader, lines, line_count, index);
        parallel_for(arrlenu(loader->loads), run_load, loader);
    }
    return &loader->loads[loader->taken++];
}

void loader_free(Loader *loader) {
    drop_loads(loader);
    arrfree(loader->loads);
}
