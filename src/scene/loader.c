#include "scene/loader.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

// Bounds what is loaded in vain when an event in between fails.
enum { MAX_LOADS_AT_ONCE = 64 };
// A larger file is opened twice, so that not all of those loads hold theirs at once.
enum { MAX_BYTES_KEPT_OPEN = 16 << 20 };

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

static void count_triangles(void *context, size_t index) {
    Load *load = &((const Loader *)context)->loads[index];
    load->ok = true;
    if (!load->path)
        load->triangles = load->event->arrays.indices.count;
    if (!load->path || (load->file && !load->reads_file))
        return;
    load->gltf = gltf_open(load->path, &load->error);
    load->ok = load->gltf != NULL;
    load->triangles = load->ok ? gltf_declared_triangles(load->gltf, !load->file) : 0;
    if (!load->file && load->triangles > MAX_MESH_TRIANGLES)
        load->triangles = 0; // that limit refuses it
    if (load->ok && gltf_bytes(load->gltf) > MAX_BYTES_KEPT_OPEN) {
        gltf_close(load->gltf);
        load->gltf = NULL;
    }
}

// The error goes to the first load.
static bool check_room(Load *loads, uint64_t room) {
    for (const Load *load = loads; load < arrend(loads) && load->ok && !load->follows_removal; load++) {
        if (load->triangles > room)
            return loads->ok = fail_input(&loads->error,
                                          "with the frame's meshes up to \"%.200s\", those in use would have "
                                          "more triangles than the limit of %d",
                                          load->event->id.text, MAX_LIVING_TRIANGLES);
        room -= load->triangles;
    }
    return true;
}

static bool load_file(Load *load) {
    Gltf *gltf = load->gltf ? load->gltf : gltf_open(load->path, &load->error);
    load->gltf = NULL;
    if (!gltf)
        return false;
    bool ok = load->file ? scene_file_read(load->file, gltf, &load->error)
                         : (load->mesh = gltf_merged_mesh(gltf, &load->error)) && load_file_lods(load, gltf);
    load->materials = gltf_material_counts(gltf);
    if (!load->file)
        gltf_close(gltf);
    return ok;
}

static void run_load(void *context, size_t index) {
    const Loader *loader = context;
    Load *load = &loader->loads[index];
    const Event *event = load->event;
    if (load->path) {
        load->ok = load->ok && ((load->file && !load->reads_file) || load_file(load));
        return;
    }
    if (event->given & BIT(SHAPE))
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
        gltf_close(loader->loads[i].gltf);
        free(loader->loads[i].path);
    }
    arrclear(loader->loads);
    loader->taken = 0;
}

static void add_load(Loader *loader, const Event *event, bool follows_removal) {
    Load load = {.event = event, .follows_removal = follows_removal};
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
    bool removes = false;
    for (const TraceLine *line = lines; line < lines + line_count; line++, index = 0) {
        if (line->frame != lines->frame || line->fault)
            return;
        const Event *events = line->events.items;
        for (; index < line->events.count && arrlenu(loader->loads) < MAX_LOADS_AT_ONCE; index++) {
            removes |= events[index].op == OP_REMOVE;
            if (events[index].op == OP_MESH || events[index].op == OP_SCENE)
                add_load(loader, &events[index], removes);
        }
    }
}

Load *loader_take(Loader *loader, const TraceLine *lines, size_t line_count, size_t index, uint64_t room) {
    if (loader->taken == arrlenu(loader->loads)) {
        drop_loads(loader);
        gather_loads(loader, lines, line_count, index);
        parallel_for(arrlenu(loader->loads), count_triangles, loader);
        if (check_room(loader->loads, room))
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
