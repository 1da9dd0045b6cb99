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

static bool load_file_lods(Load *load, Gltf *gltf) {
    const GltfLod *lods = load->event->given & BIT(LODS) ? NULL : gltf_merged_lods(gltf);
    for (uint32_t i = 0; i < arrlenu(lods); i++) {
        Mesh *mesh = gltf_merged_lod(gltf, i + 1, &load->error);
        if (!mesh)
            return false;
        arrput(load->lods, ((LoadedLod){mesh, lods[i].screen_size}));
    }
    return true;
}

static Mesh *load_file_mesh(Load *load) {
    Gltf *gltf = gltf_open(load->path, &load->error);
    Mesh *mesh = gltf ? gltf_merged_mesh(gltf, &load->error) : NULL;
    if (mesh && !load_file_lods(load, gltf)) {
        mesh_free(mesh);
        mesh = NULL;
    }
    if (mesh)
        load->materials = gltf_material_counts(gltf);
    gltf_close(gltf);
    return mesh;
}

static void run_load(void *context, size_t index) {
    const Loader *loader = context;
    Load *load = &loader->loads[index];
    const Event *event = load->event;
    if (load->file) {
        load->ok = !load->reads_file || scene_file_read(load->file, &load->error);
        if (load->ok && load->reads_file)
            load->materials = gltf_material_counts(load->file->gltf);
        return;
    }
    if (load->path)
        load->mesh = load_file_mesh(load);
    else if (event->given & BIT(SHAPE))
        load->mesh = mesh_from_shape((Shape)event->arrays.shape);
    else
        load->mesh = load_inline_mesh(&event->arrays, loader->space, &load->error);
    load->ok = load->mesh != NULL;
}

static void drop_loads(Loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->loads); i++) {
        mesh_free(loader->loads[i].mesh);
        for (size_t n = 0; n < arrlenu(loader->loads[i].lods); n++)
            mesh_free(loader->loads[i].lods[n].mesh);
        arrfree(loader->loads[i].lods);
        free(loader->loads[i].path);
    }
    arrclear(loader->loads);
    loader->taken = 0;
}

static void add_load(Loader *loader, const Event *event) {
    Load load = {.event = event};
    if (event->given & BIT(FILE))
        load.path = path_from_trace(loader->trace_path, event->file);
    if (event->op == OP_SCENE)
        load.file = scene_files_find(loader->files, load.path, &load.reads_file);
    arrput(loader->loads, load);
}

static void count_materials(Loader *loader, const Load *load) {
    if (!loader->counted)
        sh_new_arena(loader->counted);
    if (!load->path || shgeti(loader->counted, load->path) >= 0)
        return;
    shputs(loader->counted, (CountedPath){load->path});
    for (int reading = 0; reading < READING_COUNT; reading++)
        loader->materials.of[reading] += load->materials.of[reading];
}

static void gather_loads(Loader *loader, const TraceLine *lines, size_t line_count, size_t index) {
    for (const TraceLine *line = lines; line < lines + line_count; line++, index = 0) {
        if (line->frame != lines->frame || line->fault)
            return;
        const Event *events = line->events.items;
        for (; index < line->events.count && arrlenu(loader->loads) < MAX_LOADS_AT_ONCE; index++)
            if (events[index].op == OP_MESH || events[index].op == OP_SCENE)
                add_load(loader, &events[index]);
    }
}

Load *loader_take(Loader *loader, const TraceLine *lines, size_t line_count, size_t index) {
    if (loader->taken == arrlenu(loader->loads)) {
        drop_loads(loader);
        gather_loads(loader, lines, line_count, index);
        parallel_for(arrlenu(loader->loads), run_load, loader);
    }
    count_materials(loader, &loader->loads[loader->taken]);
    return &loader->loads[loader->taken++];
}

void loader_free(Loader *loader) {
    drop_loads(loader);
    arrfree(loader->loads);
    shfree(loader->counted);
}
