#include "run/file_contents.h"

#include "run/trace_check.h"

static bool read_model(FileContents *contents, const char *path, Error *error) {
    Gltf *gltf = contents->gltf = gltf_open(path, error);
    GltfSummary summary;
    if (!gltf || !gltf_summarize(gltf, &summary, error))
        return false;
    contents->totals = (TraceTotals){.triangles = summary.triangles,
                                     .instances = summary.instances,
                                     .meshes = gltf->mesh_count,
                                     .bounds = summary.bounds};
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        contents->totals.lights += gltf_light_may_shine(gltf, i, (GltfPlaying){0, gltf->animation_count});
        contents->totals.cameras += gltf->nodes[i].camera != NULL;
    }
    contents->materials = gltf_material_counts(gltf);
    trace_names_add_model(&contents->names, gltf);
    return true;
}

static bool read_trace(FileContents *contents, const char *path, Error *error) {
    PlaybackOptions options = {path, .without_clusters = true, .watcher = {&contents->names, trace_names_add_scene}};
    contents->playback = playback_open(&options, error);
    if (!contents->playback || !check_trace(contents->playback, &contents->totals, &contents->names, error))
        return false;
    contents->materials = playback_materials(contents->playback);
    return true;
}

bool file_contents_read(FileContents *contents, const char *path, Error *error) {
    *contents = (FileContents){.totals.bounds = BOX_EMPTY};
    return (gltf_is_model_path(path) ? read_model : read_trace)(contents, path, error);
}

void file_contents_free(FileContents *contents) {
    trace_names_free(&contents->names);
    trace_totals_free(&contents->totals);
    playback_close(contents->playback);
    gltf_close(contents->gltf);
}
