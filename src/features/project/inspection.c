#include "features/project/inspection.h"

#include "base/memory.h"
#include "vsm/draw.h"

Inspector inspector_create(Gpu *gpu, InspectionOptions options, size_t configurations) {
    Inspector inspector = {.options = options, .gpu = gpu};
    for (size_t i = 0; i < configurations && (options.verify || options.picture.mode == PICTURE_STALE); i++)
        arrput(inspector.verifiers, verifier_create(gpu));
    return inspector;
}

void inspector_free(Inspector *inspector) {
    for (size_t i = 0; i < arrlenu(inspector->verifiers); i++)
        verifier_free(inspector->verifiers[i]);
    arrfree(inspector->verifiers);
    gpu_buffer_free(inspector->gpu, &inspector->overdraw);
    free(inspector->picture.bytes);
}

bool inspector_looks_at(const Inspector *inspector, int64_t frame) {
    return inspector->options.project || inspector->options.verify ||
           picture_is_wanted(&inspector->options.picture, frame);
}

static void free_projections(Inspection *inspection) {
    for (size_t i = 0; i < arrlenu(inspection->projections); i++)
        projection_free(&inspection->projections[i]);
    arrfree(inspection->projections);
}

bool inspection_plan(Inspection *inspection, Inspector *inspector, const CacheFrame *caches, const Planned *planned,
                     Error *error) {
    const PictureRequest *picture = &inspector->options.picture;
    inspection->inspector = inspector;
    inspection->caches = caches;
    inspection->pictured = picture_is_wanted(picture, planned->scene->frame);
    free_projections(inspection);
    for (size_t i = 0; i < arrlenu(caches) && planned->cameras->shaded; i++) {
        arrput(inspection->projections, (Projection){0});
        if (!projection_plan(&inspection->projections[i], &caches[i], planned, inspection->pictured ? picture : NULL,
                             inspector->verifiers, error))
            return false;
        if (picture->mode == PICTURE_OVERDRAW)
            gpu_buffer_grow(inspector->gpu, &inspector->overdraw,
                            (uint64_t)caches[i].cache->canvas.slot_count * PAGE_TEXELS * sizeof(uint), "overdraw");
    }
    arrsetlen(inspection->verifications, arrlenu(inspector->verifiers));
    arrclear(inspection->fresh_passes);
    for (size_t i = 0; i < arrlenu(inspector->verifiers); i++) {
        Verification *verification = &inspection->verifications[i];
        *verification = (Verification){.verifier = inspector->verifiers[i]};
        verification_plan(verification, &caches[i], planned);
        if (verification->compares)
            arrput(inspection->fresh_passes, &verification->fresh);
    }
    return true;
}

void inspection_free(Inspection *inspection) {
    free_projections(inspection);
    arrfree(inspection->verifications);
    arrfree(inspection->fresh_passes);
}

Pass *inspection_pass(const Inspection *inspection, size_t index) {
    return index < arrlenu(inspection->fresh_passes) ? inspection->fresh_passes[index] : NULL;
}

void inspection_describe(Inspection *inspection) {
    for (size_t i = 0; i < arrlenu(inspection->verifications); i++)
        verification_describe(&inspection->verifications[i]);
}

static Projection *projection_of(const Inspection *inspection, size_t configuration) {
    return inspection->projections ? &inspection->projections[configuration] : NULL;
}

static void record_verification(Inspection *inspection, const RasterTarget *cameras) {
    GpuBatch *batch = inspection->caches->pass.batch;
    Drawing fresh = {inspection->fresh_passes, arrlenu(inspection->fresh_passes), "verify", "verify", "verify"};
    gpu_batch_stage(batch, "verify");
    for (size_t i = 0; i < arrlenu(inspection->verifications); i++)
        verification_prepare(&inspection->verifications[i], &inspection->caches[i].pass);
    gpu_batch_barrier(batch);
    if (fresh.count)
        draw_main_pass(&fresh);
    for (size_t i = 0; i < arrlenu(inspection->verifications); i++)
        verification_judge(&inspection->verifications[i], &inspection->caches[i].pass, projection_of(inspection, i),
                           cameras, inspection->inspector->options.blame);
    gpu_batch_barrier(batch);
}

// Projection counts, so it comes after the redraw, which may halt and run again.
void inspection_record(Inspection *inspection, const RasterTarget *cameras) {
    GpuBatch *batch = inspection->caches->pass.batch;
    if (inspection->verifications)
        record_verification(inspection, cameras);
    if (!inspection->inspector->options.project && !inspection->pictured)
        return;
    gpu_batch_stage(batch, "project");
    for (size_t i = 0; i < arrlenu(inspection->projections); i++) {
        const Pass *pass = &inspection->caches[i].pass;
        projection_shade(&inspection->projections[i], pass, cameras, &inspection->inspector->overdraw);
        projection_compose(&inspection->projections[i], pass, cameras);
    }
    gpu_batch_barrier(batch);
}

void inspection_collect(const Inspection *inspection, size_t configuration, FrameResult *result) {
    const Projection *projection = projection_of(inspection, configuration);
    if (inspection->verifications)
        result->findings = verification_findings(&inspection->verifications[configuration], projection, &result->stats);
    if (!inspection->pictured)
        return;
    Picture *picture = &inspection->inspector->picture;
    picture->width = projection->image_size[0];
    picture->height = projection->image_size[1];
    picture_unpack(picture, projection->shading.mode, projection->read_image);
    result->picture = picture;
}
