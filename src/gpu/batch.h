// One submission: the data that it uploads, its commands, and what it reads back. A batch can be recorded and
// submitted again over the same data.
#pragma once

#include "gpu/buffer.h"
#include "gpu/kernel.h"

typedef struct GpuBatch GpuBatch;

// Timing adds barriers, so that spans do not overlap.
typedef enum { GPU_UNTIMED, GPU_TIME_STAGES, GPU_TIME_PASSES } GpuTiming;

// The host fills `host`, and the device finds a copy at `place`.
typedef struct {
    void *host;
    GpuPlace place;
} GpuUpload;

typedef struct {
    const char *stage;
    const char *pass;  // NULL unless passes are timed
    double start, end; // seconds on the queue's clock
} GpuSpan;

GpuBatch *gpu_batch_create(Gpu *gpu, GpuQueueId queue);
void gpu_batch_free(GpuBatch *batch);

// Forgets the uploads and zeros. The batch must not be running.
void gpu_batch_reset(GpuBatch *batch);
// Both last until the next reset, and are aligned to 16 bytes. `host` is never NULL, even if the device has failed.
GpuUpload gpu_batch_upload(GpuBatch *batch, size_t size);
GpuPlace gpu_batch_zeros(GpuBatch *batch, size_t size);
// Uploads a copy, and returns its address.
uint64_t gpu_batch_copy(GpuBatch *batch, const void *data, size_t size);

// Starts recording. Without `send_data`, the device keeps the data as the previous submission left it.
void gpu_batch_begin(GpuBatch *batch, bool send_data, GpuTiming timing);
// Stores a uniform block of at most GpuInfo.max_uniform_bytes, and returns a handle for it. Unlike uploads, these are
// sent again with each submission.
uint32_t gpu_batch_uniforms(GpuBatch *batch, const void *data, size_t size);
uint64_t gpu_batch_uniforms_address(const GpuBatch *batch, uint32_t uniforms);
// Takes two handles, for bindings 0 and 2. Binding 1 is for old lavapipe's heaps.
void gpu_batch_bind(GpuBatch *batch, uint32_t common_uniforms, uint32_t own_uniforms);
// Push constants, of at most GPU_ARGUMENT_BYTES.
void gpu_batch_arguments(GpuBatch *batch, const void *data, size_t size);
void gpu_batch_dispatch(GpuBatch *batch, const GpuKernel *kernel, const uint32_t groups[3]);
// Makes every later barrier of this recording dearer. Call it before any command that writes an indirect size.
void gpu_batch_allow_indirect(GpuBatch *batch);
void gpu_batch_dispatch_indirect(GpuBatch *batch, const GpuKernel *kernel, GpuPlace groups);
// Later commands see everything that earlier ones wrote. Free when nothing was recorded since the last one.
void gpu_batch_barrier(GpuBatch *batch);
// Time now counts towards this stage, or this pass of it. The strings must outlive the batch.
void gpu_batch_stage(GpuBatch *batch, const char *stage);
void gpu_batch_pass(GpuBatch *batch, const char *pass);
// The copy can be read between gpu_batch_wait() and the next gpu_batch_begin(). Put a barrier first.
const void *gpu_batch_read_back(GpuBatch *batch, GpuPlace from, size_t size);
// For recording other commands, with the bound uniforms set for `point`. NULL if the device has failed.
VkCommandBuffer gpu_batch_commands(GpuBatch *batch, VkPipelineBindPoint point);

// Unless `first` is NULL, it is submitted too, and `batch` waits for it. The functions of gpu/buffer.h wait only for
// the main queue, so wait for a batch that goes to the side queue alone.
void gpu_batch_submit(GpuBatch *batch, GpuBatch *first);
void gpu_batch_wait(GpuBatch *batch);
// Of a timed batch, after the wait.
const GpuSpan *gpu_batch_spans(GpuBatch *batch, size_t *count);
