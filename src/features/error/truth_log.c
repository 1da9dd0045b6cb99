#include "features/error/truth_log.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

// In the file, the points and then the pairs follow it.
typedef struct {
    uint64_t fingerprint;
    uint32_t point_count, pair_count;
} FrameHeader;

_Static_assert(sizeof(FrameHeader) % 16 == 0, "the points after it are aligned");

uint64_t truth_fingerprint(const TruthPlan *plan, const Scene *scene) {
    const uint64_t counts[] = {(uint64_t)scene->frame, arrlenu(scene->instances), arrlenu(scene->changed),
                               plan->point_count, arrlenu(plan->lights)};
    uint64_t hash = XXH3_64bits(counts, sizeof counts);
    for (size_t i = 0; i < arrlenu(plan->views); i++)
        hash = XXH3_64bits_withSeed(&scene->cameras[plan->views[i].camera].position, sizeof(Vec3), hash);
    return hash;
}

// Leaves out the points that are in no pair, such as the sky's, and numbers the others anew. Free the result.
static Bytes pack(FrameHeader header, const TruePoint *points, const TruePair *pairs) {
    uint32_t *numbers = NEW_ARRAY(uint32_t, header.point_count), kept = 0; // from 1
    for (uint32_t i = 0; i < header.pair_count; i++)
        if (!numbers[pairs[i].point])
            numbers[pairs[i].point] = ++kept;
    size_t size = sizeof header + kept * sizeof *points + header.pair_count * sizeof *pairs;
    FrameHeader *packed = (FrameHeader *)NEW_ARRAY(uint8_t, size);
    TruePoint *kept_points = (TruePoint *)(packed + 1);
    TruePair *kept_pairs = (TruePair *)(kept_points + kept);
    *packed = (FrameHeader){header.fingerprint, kept, header.pair_count};
    for (uint32_t i = 0; i < header.point_count; i++)
        if (numbers[i])
            kept_points[numbers[i] - 1] = points[i];
    for (uint32_t i = 0; i < header.pair_count; i++)
        kept_pairs[i] = (TruePair){numbers[pairs[i].point] - 1, pairs[i].packed};
    free(numbers);
    return (Bytes){(uint8_t *)packed, size};
}

// It only saves time, so it takes no more of the disk than it leaves to the stats and to other programs.
static bool append(TruthLog *log, Bytes frame) {
    if (!log->file)
        log->file = file_temporary();
    if (!log->file)
        return false;
    errno = ENOSPC; // also for a short write, which sets none
    if (file_room_beside(log->file) < log->size + 2 * frame.size ||
        !file_write_at(log->file, log->size, frame.data, frame.size))
        return false;
    log->size += frame.size;
    return true;
}

void truth_log_add(TruthLog *log, uint64_t fingerprint, const TruePoint *points, uint32_t point_count,
                   const TruePair *pairs, uint32_t pair_count) {
    if (log->abandoned)
        return;
    Bytes frame = pack((FrameHeader){fingerprint, point_count, pair_count}, points, pairs);
    if (!append(log, frame)) {
        warning("cannot keep the truth in a temporary file, so each replay traces it again: %s. Set TMPDIR to a "
                "folder with more room",
                strerror(errno));
        log->abandoned = true;
        truth_log_clear(log);
    }
    free(frame.data);
}

void truth_log_finish(TruthLog *log) {
    log->complete = !log->abandoned;
}

static bool read_next(const TruthLog *log, uint64_t *offset, void *data, size_t size, Error *error) {
    errno = EIO; // for a short read
    *offset += size;
    return file_read_at(log->file, *offset - size, data, size) ||
           fail_system(error, "cannot read the truth back from its temporary file: %s", strerror(errno));
}

bool truth_log_upload(const TruthLog *log, uint64_t *offset, uint64_t fingerprint, GpuBatch *batch, TruthPlace *place,
                      Error *error) {
    FrameHeader header = {0};
    bool has_frame = *offset < log->size;
    if (has_frame && !read_next(log, offset, &header, sizeof header, error))
        return false;
    if (!has_frame || header.fingerprint != fingerprint)
        return fail_input(error, "the trace has changed since its first replay");
    size_t point_bytes = header.point_count * sizeof(TruePoint);
    size_t size = point_bytes + header.pair_count * sizeof(TruePair);
    GpuUpload upload = gpu_batch_upload(batch, size);
    *place = (TruthPlace){upload.place.address, upload.place.address + point_bytes,
                          gpu_batch_copy(batch, &header.pair_count, sizeof header.pair_count), header.pair_count};
    return read_next(log, offset, upload.host, size, error);
}

void truth_log_clear(TruthLog *log) {
    if (log->file)
        fclose(log->file);
    *log = (TruthLog){.abandoned = log->abandoned};
}
