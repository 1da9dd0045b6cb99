// Choosing and checking devices, and devices that differ from ours as the Vulkan specification allows.
#include "base/file.h"
#include "spirv/words.h"
#include "support/drivers.h"
#include "support/pipeline.h"

#define TINY_RUN "run traces/device-check.jsonl --frames 2 -o /dev/null"

TEST(the_check_passes_on_every_driver) {
    const char *drivers[] = {LAVAPIPE, SWIFTSHADER};
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        assert_true(
            bool_at(parsed_json(shell_ok("cd / && %s vsmsim devices --check --json", drivers[i])), "devices.0.passed"));
    assert_null(json_at(vsmsim_json("devices"), "devices.0.passed"));
    assert_fails(vsmsim("devices --check --device abacus"), 3, "no usable device matches abacus");
}

TEST(the_check_fails_on_a_device_that_rounds_towards_zero) {
    Outcome outcome = shell(LAVAPIPE " %s MOCK_ROUND_TO_ZERO=1 vsmsim devices --check", other_hardware());
    assert_fails(outcome, 1, "in frame 0");
    assert_contains(outcome.out, "failed: ");
}

TEST(the_checks_trace_takes_every_route) {
    const uint32_t routes[] = {QUEUE_RASTER_JOBS,
                               QUEUE_RASTER_JOBS + QUEUES_PER_ROUND,
                               QUEUE_MASKED,
                               QUEUE_SPANS,
                               QUEUE_TILES,
                               QUEUE_WIDE_CLUSTERS,
                               QUEUE_RASTER_JOBS + ROUND_NON_NANITE * QUEUES_PER_ROUND};
    uint32_t shadows[QUEUE_COUNT] = {0}, cameras[QUEUE_COUNT] = {0};
    replay_start((ReplaySpec){.path = "traces/device-check.jsonl"});
    while (replay_next()) {
        const Pipeline *pipeline = replaying()->pipeline;
        const Frame *frame = &pipeline->frames[(pipeline->submitted - 1) % FRAMES_IN_FLIGHT];
        for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
            shadows[queue] += frame->targets[POOL_SET].results->queue_counts[queue];
            cameras[queue] += frame->targets[CAMERA_SET].results->queue_counts[queue];
        }
    }
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        assert_true(shadows[routes[i]] > 0 || (routes[i] == QUEUE_TILES && !test_gpu()->tuned_for_cpu));
    assert_true(cameras[QUEUE_MASKED] > 0 && cameras[QUEUE_SPANS] > 0);
}

TEST(a_device_is_chosen_by_its_uuid_or_its_address) {
    const char *mocked = textf(LAVAPIPE " %s MOCK_PCI=1 vsmsim", other_hardware());
    const cJSON *device = json_at(parsed_json(shell_ok("%s devices --json", mocked)), "devices.0");
    assert_string_equal(text_at(device, "pci"), "0000:3b:00.0");
    // lavapipe's starts with the letters "mesa".
    assert_memory_equal(text_at(device, "uuid"), "6d657361-", 9);
    shell_ok("%s " TINY_RUN " --device GPU-%s", mocked, text_at(device, "uuid"));
    shell_ok("%s " TINY_RUN " --device 00000000:3B:00.0", mocked);
    assert_fails(shell("%s " TINY_RUN " --device 00010000:3B:00.0", mocked), 3, "no Vulkan device matches");
    assert_fails(shell("%s " TINY_RUN " --device GPU-6d657361", mocked), 3, "no Vulkan device matches");
}

TEST(a_portability_driver_is_found_and_acknowledged) {
    shell_ok(LAVAPIPE "; jq '.file_format_version = \"1.0.1\" | .ICD.is_portability_driver = true' $VK_DRIVER_FILES > "
                      "$SCRATCH/layered.json");
    shell_ok("VK_DRIVER_FILES=$SCRATCH/layered.json %s MOCK_SUBSET=1 vsmsim " TINY_RUN, other_hardware());
}

TEST(timestamps_that_wrap_give_true_times) {
    Outcome outcome =
        shell("%s MOCK_TICK_BITS=40 vsmsim " TINY_RUN " --profile $SCRATCH/profile.json", other_hardware());
    assert_int_equal(outcome.status, 0);
    // In microseconds. The clock's period is over 1,000 seconds.
    double latest =
        strtod(shell_ok("jq '[.traceEvents[] | (.ts // 0) + (.dur // 0)] | max' $SCRATCH/profile.json"), NULL);
    assert_true(latest > 0 && latest < 1e9);
}

// The execution modes of a module that the driver was given, by their numbers in the SPIR-V registry.
static bool asks_for(const char *driver, uint32_t mode) {
    shell_ok("rm -f $SCRATCH/module.spv && %s %s MOCK_MODULES=$SCRATCH/module.spv vsmsim " TINY_RUN, driver,
             other_hardware());
    Bytes bytes;
    assert_true(file_read(scratch_path("module.spv"), SIZE_MAX / 2, &bytes, &(Error){0}));
    Spirv code = {(const uint32_t *)bytes.data, bytes.size / sizeof(uint32_t)};
    bool asked = false;
    EACH_INSTRUCTION (at, code) {
        asked |= opcode(code.words[at]) == SpvOpExecutionMode && code.words[at + 2] == mode;
    }
    free(bytes.data);
    return asked;
}

TEST(rounding_and_reconvergence_are_asked_for_where_they_are_offered) {
    enum { ROUND_TO_EVEN = 4462, RECONVERGE = 6023 };
    assert_true(asks_for(LAVAPIPE, ROUND_TO_EVEN));
    assert_false(asks_for(LAVAPIPE, RECONVERGE));
    assert_false(asks_for(SWIFTSHADER, ROUND_TO_EVEN));
    assert_true(asks_for(current_lavapipe(), RECONVERGE));
}

// 8192x8192 pixels at 200%, with 8 bytes for each sample of each of three views.
TEST(no_buffer_passes_4_gib_even_where_the_driver_allows_it) {
    trace_begin(8192, 8192);
    trace_at(0, ONLOOKER, CAMERA("'view':1,'position':[0,1,0]"), CAMERA("'view':2,'position':[0,1,0]"));
    assert_fails(shell("%s MOCK_BUFFER_BYTES=%llu vsmsim run %s -o /dev/null --set r.ScreenPercentage=200 --set "
                       "PageMarkingPixelStrideX=1 --set PageMarkingPixelStrideY=1",
                       other_hardware(), 1ULL << 40, trace_end(0)),
                 3, "allows 4096 MiB in one buffer");
}

TEST(a_queue_stops_growing_at_the_largest_buffer) {
    Gpu *gpu = test_gpu();
    GpuInfo real = gpu->info;
    gpu->info.max_buffer_bytes = 1 << 24;
    Queues queues = queues_create(gpu, 2);
    queues_use(&queues, QUEUE_DRAWS);
    queues_grow_after_halt(&queues, QUEUE_DRAWS, 40000);
    assert_in_range(queues.capacities[QUEUE_DRAWS], 40000, gpu->info.max_buffer_bytes / 2 / sizeof(Draw));
    assert_string_equal(gpu->failure.message, "");
    queues_grow_after_halt(&queues, QUEUE_DRAWS, 60000);
    assert_contains(gpu->failure.message, "items of work");
    gpu->failure = (Error){0};
    gpu->info = real;
    queues_free(&queues);
}

static uint64_t mib_in_blocks(const Gpu *gpu) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < arrlenu(gpu->blocks); i++)
        bytes += gpu->blocks[i]->size;
    return bytes >> 20;
}

static GpuBuffer buffer_of_mib(Gpu *gpu, uint64_t mib) {
    return gpu_buffer_create(gpu, mib << 20, GPU_DEVICE_MEMORY, "a test");
}

// As in a sweep's replays of three pools on a device of 256 MiB, which could not hold the first and the last together.
TEST(a_freed_pool_s_memory_serves_a_like_pool_and_no_small_buffer) {
    Gpu *gpu = gpu_open(NULL, &(Error){0});
    assert_non_null(gpu);
    gpu->heaps.in_use = false;
    gpu->info.memory_bytes = 256 << 20;
    GpuBuffer pool = buffer_of_mib(gpu, 100);
    gpu_buffer_free(gpu, &pool);
    pool = buffer_of_mib(gpu, 96);
    assert_int_equal(mib_in_blocks(gpu), 100);
    gpu_buffer_free(gpu, &pool);
    GpuBuffer table = buffer_of_mib(gpu, 1);
    pool = buffer_of_mib(gpu, 200);
    assert_int_equal(mib_in_blocks(gpu), 32 + 200);
    gpu_buffer_free(gpu, &table);
    gpu_buffer_free(gpu, &pool);
    gpu_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_passes_on_every_driver),
        cmocka_unit_test(the_check_fails_on_a_device_that_rounds_towards_zero),
        cmocka_unit_test(the_checks_trace_takes_every_route),
        cmocka_unit_test(a_device_is_chosen_by_its_uuid_or_its_address),
        cmocka_unit_test(a_portability_driver_is_found_and_acknowledged),
        cmocka_unit_test(timestamps_that_wrap_give_true_times),
        cmocka_unit_test(rounding_and_reconvergence_are_asked_for_where_they_are_offered),
        cmocka_unit_test(no_buffer_passes_4_gib_even_where_the_driver_allows_it),
        cmocka_unit_test(a_queue_stops_growing_at_the_largest_buffer),
        cmocka_unit_test(a_freed_pool_s_memory_serves_a_like_pool_and_no_small_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
