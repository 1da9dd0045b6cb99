#include "features/error/comparisons.h"

#include "base/memory.h"
#include "features/project/projection.h"
#include "vsm/pipeline.h"

// Returns the part of the uniforms that all jobs have in common.
static Comparison upload_local_lights(const TruthPlan *truth, const Cache *cache, const Scene *scene, GpuBatch *batch) {
    GpuUpload locals = gpu_batch_upload(batch, arrlenu(truth->lights) * sizeof(LocalLight));
    GpuUpload emitters = gpu_batch_upload(batch, arrlenu(truth->lights) * sizeof(Emitter));
    for (size_t n = 0; n < arrlenu(truth->views); n++) {
        const TracedView *view = &truth->views[n];
        MappedLights mapped = mapped_local_lights(cache, scene, view->camera);
        // Both lists have their local lights in the scene's order.
        for (uint32_t i = 0, next = 0; i < view->light_count; i++) {
            uint32_t index = view->first_light + i;
            while (i >= view->sun_count && next < mapped.count && mapped.owners[next] < truth->lights[index])
                next++;
            bool has_maps = next < mapped.count && mapped.owners[next] == truth->lights[index];
            ((LocalLight *)locals.host)[index] = has_maps ? mapped.locals[next] : (LocalLight){.first_map = NONE};
            ((Emitter *)emitters.host)[index] = has_maps ? mapped.emitters[next] : (Emitter){0};
        }
        mapped_lights_free(&mapped);
    }
    Comparison common = {.pixels.local_lights = locals.place.address, .shading = shading_of(&cache->settings)};
    common.shading.emitters = emitters.place.address;
    return common;
}

// A sun without a clipmap goes the way of a local light without maps.
static void find_clipmap(ComparisonJob *job, const Cache *cache, const Scene *scene, uint32_t camera, uint32_t light) {
    const Lights *lights = &cache->lights;
    for (uint32_t i = 0; i < arrlenu(lights->views[camera].suns); i++) {
        if (lights->list.owners[lights->views[camera].suns[i].first_map].light != light)
            continue;
        job->variant = shade_with_sun(&job->uniforms.pixels, &job->uniforms.shading, cache, scene, camera, i);
    }
}

// A view's first grid is that of its opaque surfaces.
static Receivers opaque_receivers(const Grid *grids, uint32_t camera) {
    while (grids->view != camera)
        grids++;
    return grids->receivers;
}

void comparisons_plan(ComparisonJob **jobs, const TruthPlan *truth, const Frame *frame, size_t configuration,
                      const Scene *scene) {
    const Cache *cache = frame->pipeline->caches[configuration];
    arrclear(*jobs);
    Comparison common = upload_local_lights(truth, cache, scene, frame->batch);
    for (uint32_t n = 0; n < arrlenu(truth->views); n++) {
        const TracedView *view = &truth->views[n];
        common.pixels.receivers = opaque_receivers(frame->grids, view->camera);
        common.first_point = view->grid.first_point;
        common.stride = view->grid.stride;
        common.last_square =
            (uvec2){(view->receivers.size.x - 1) % common.stride + 1, (view->receivers.size.y - 1) % common.stride + 1};
        for (uint32_t i = 0; i <= view->sun_count && i < view->light_count; i++) {
            ComparisonJob job = {n, .uniforms = common};
            job.uniforms.first_light = view->first_light + i;
            job.uniforms.light_count = i < view->sun_count ? 1 : view->light_count - i;
            if (i < view->sun_count)
                find_clipmap(&job, cache, scene, view->camera, truth->lights[view->first_light + i]);
            arrput(*jobs, job);
        }
    }
}
