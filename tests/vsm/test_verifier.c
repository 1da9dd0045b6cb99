// Verification must fail on faults that are planted in the pipeline, and name what the model accepts.
#include "gpu/barrier.h"
#include "support/pipeline.h"

typedef enum { NO_FAULT, SKIP_INVALIDATION, SKIP_MERGE, CORRUPT_LIST, CORRUPT_TABLES, CORRUPT_REQUESTS } Fault;

static Fault planted;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);
void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);

static void overwrite(const Frame *frame, const GpuBuffer *buffer, uint64_t offset, uint64_t bytes) {
    VkCommandBuffer commands = gpu_batch_commands(frame->batch, VK_PIPELINE_BIND_POINT_COMPUTE);
    gpu_record_barrier(commands);
    vkCmdFillBuffer(commands, buffer->handle, offset, bytes, 0);
    gpu_record_barrier(commands);
}

void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step) {
    const char *shader = dispatch->pass->shader;
    const Cache *cache = frame->pipeline->caches[0];
    bool checks = strcmp(shader, "features/verify/check_lists.comp") == 0;
    if (checks && planted == CORRUPT_LIST)
        overwrite(frame, &cache->lists, sizeof(uint), sizeof(uint)); // page 0 in place of page 1
    if (checks && planted == CORRUPT_TABLES)
        overwrite(frame, &cache->table_storage, 0, VK_WHOLE_SIZE);
    if (checks && planted == CORRUPT_REQUESTS)
        overwrite(frame, &cache->requests, 0, 2 * sizeof(Request));
    if (!(planted == SKIP_MERGE && strcmp(shader, "finish/merge.comp") == 0) &&
        !(planted == SKIP_INVALIDATION && strcmp(shader, "invalidate/pages.comp") == 0))
        __real_dispatch_record(frame, dispatch, step);
}
// NOLINTEND(bugprone-reserved-identifier)

// Of frame `frame`, the only one with the fault.
static const Findings *findings_at(const char *trace, const char *settings, int frame, Fault fault) {
    replay_start((ReplaySpec){trace, textf("MaxPhysicalPages=256 %s", settings), .options.verify = true});
    const Findings *findings = &replaying()->features.verifier->audits->findings;
    for (int i = 0; i <= frame; i++) {
        planted = i == frame ? fault : NO_FAULT;
        assert_non_null(replay_next());
    }
    planted = NO_FAULT;
    return findings;
}

#define CRATE(fields) ADD("crate", "box", "'position':[0,1,0],'scale':2" fields)
#define SHOVE UPDATE("crate", "'position':[3,1,0]")
#define UNMASKED "UseReceiverMaskDirectional=0 "

// `change` comes in frame 3.
static const char *yard(const char *start, const char *change) {
    trace_begin(160, 90);
    trace_add(0, GROUND ONLOOKER "%s", start);
    trace_add(3, "%s", change);
    return trace_end(8);
}

static void check_clean(const Findings *findings) {
    assert_int_equal(arrlenu(findings->violations), 0);
    assert_int_equal(arrlenu(findings->stale), 0);
}

// That there are stale pixels, and all are of one kind.
static void check_blame(const Findings *findings, const char *reason, const char *instance) {
    assert_int_equal(arrlenu(findings->violations), 0);
    assert_int_equal(arrlenu(findings->stale), 1);
    assert_string_equal(stale_reasons[findings->stale->reason].name, reason);
    assert_string_equal(findings->stale->instance ? findings->stale->instance : "", instance);
    assert_true(findings->stale->pixels > 10);
}

TEST(a_skipped_invalidation_is_unexplained) {
    const char *trace = yard(SUN CRATE(""), SHOVE);
    check_clean(findings_at(trace, UNMASKED, 3, NO_FAULT));
    check_blame(findings_at(trace, UNMASKED, 3, SKIP_INVALIDATION), "unexplained", "");
}

TEST(a_skipped_merge_is_unexplained) {
    check_blame(findings_at(yard(SUN CRATE(""), SHOVE), "", 3, SKIP_MERGE), "unexplained", "");
}

#define RIGID(amplitude) ",'invalidation':'rigid','wpo':{'amplitude':" amplitude "}"

// The reed sways beside the crate, and the kite's box hangs over the crate's texels.
TEST(a_stale_region_covers_only_its_own_instances_box) {
    const char *excused = ADD("reed", "box", "'position':[-5,1,0]" RIGID("0.3"))
        ADD("kite", "plane", "'position':[-3.2,9,-2.4],'scale':0.0001" RIGID("3"));
    const char *settings = UNMASKED "ResolutionLodBiasDirectional=-2"; // for cells of about a metre
    uint64_t alone = findings_at(yard(SUN CRATE(""), REMOVE("crate")), settings, 3, SKIP_INVALIDATION)->stale->pixels;
    const Findings *findings =
        findings_at(yard(textf(SUN CRATE("") "%s", excused), REMOVE("crate")), settings, 3, SKIP_INVALIDATION);
    uint64_t pixels[STALE_REASONS] = {0};
    for (size_t i = 0; i < arrlenu(findings->stale); i++)
        pixels[findings->stale[i].reason] += findings->stale[i].pixels;
    assert_true(pixels[STALE_RIGID] > 0);
    assert_int_equal(pixels[STALE_UNEXPLAINED], alone);
}

static void check_violation(Fault fault, size_t index, const char *rule) {
    const Findings *findings = findings_at(yard(SUN CRATE(""), SHOVE), "", 2, fault);
    assert_true(index < arrlenu(findings->violations));
    assert_contains(findings->violations[index].rule, rule);
}

TEST(corrupt_lists_tables_pyramids_and_requests_are_violations) {
    check_violation(CORRUPT_LIST, 0, "exactly one list");
    check_violation(CORRUPT_TABLES, 0, "page tables");
    check_violation(CORRUPT_TABLES, 1, "pyramids");
    check_violation(CORRUPT_REQUESTS, 0, "request");
}

TEST(a_static_instance_that_moves_is_stale_until_its_pages_are_redrawn) {
    const char *trace = yard(SUN CRATE(",'invalidation':'static'"), SHOVE);
    check_clean(findings_at(trace, "", 2, NO_FAULT));
    check_blame(findings_at(trace, "", 6, NO_FAULT), "static", "crate");
    check_clean(findings_at(trace, "Cache=0", 3, NO_FAULT));
}

TEST(a_removed_instance_is_named_after_its_handle_is_reused) {
    const char *trace = yard(SUN CRATE(",'deforming':true,'nanite':false"),
                             REMOVE("crate") ADD("pebble", "box", "'position':[0,-9,0],'cast_shadow':false"));
    const char *settings = "MarkPixelPages=0 CoarsePagePixelThresholdDynamic=0 MarkCoarsePagesDirectional=";
    check_blame(findings_at(trace, textf("%s2", settings), 5, NO_FAULT), "coarse_page", "crate");
    check_clean(findings_at(trace, textf("%s1", settings), 5, NO_FAULT));
}

// One crate sways. The other is moved within the dynamic layer, and is at rest by the time that the mode changes.
TEST(a_coarse_page_catches_up_when_mode_2_ends) {
    const char *settings = UNMASKED "MarkPixelPages=0 CoarsePagePixelThresholdDynamicNanite=0";
    const char *casters[] = {CRATE(",'wpo':{'amplitude':1,'frequency':3}"), CRATE(",'invalidation':'always'")};
    for (size_t i = 0; i < COUNT_OF(casters); i++) {
        trace_begin(96, 54);
        trace_at(0, GROUND, ONLOOKER, SUN, casters[i]);
        trace_at(2, i ? UPDATE("crate", "'position':[2,1,0],'invalidation':'auto'") : "");
        trace_at(3, SET("MarkCoarsePagesDirectional", "1"));
        const char *trace = trace_end(6);
        check_blame(findings_at(trace, settings, 2, NO_FAULT), "coarse_page", "crate");
        check_clean(findings_at(trace, settings, 3, NO_FAULT));
        check_clean(findings_at(trace, settings, 6, NO_FAULT));
    }
}

TEST(a_distant_light_is_stale_until_its_turn) {
    const char *trace =
        yard(LIGHT("lamp", "spot", "'position':[0,7,-4],'direction':[0,-1,0.5],'range':20") CRATE(""), SHOVE);
    check_blame(findings_at(trace, "DistantLightMode=2 MaxDistantUpdatePerFrame=0", 4, NO_FAULT), "distant_light",
                "crate");
    check_clean(findings_at(trace, "DistantLightMode=2", 3, NO_FAULT));
}

TEST(wind_that_starts_is_one_frame_late) {
    const char *trace =
        yard(SUN CRATE(",'wpo':{'amplitude':0.5,'disable_distance':9.2}"), CAMERA("'position':[0,4,8.2]"));
    const char *settings = UNMASKED "MarkCoarsePagesDirectional=0 Clipmap.FirstLevel=14 Clipmap.WPODisableDistance=0";
    check_blame(findings_at(trace, settings, 3, NO_FAULT), "wind_start", "crate");
    check_clean(findings_at(trace, settings, 4, NO_FAULT));
}

TEST(detail_that_streams_in_is_stale_unless_it_invalidates) {
    const char *trace = yard(SUN ADD("dome", "sphere", "'position':[0,3,0],'scale':6,'resident_lod':4"),
                             UPDATE("dome", "'resident_lod':0"));
#define FINE "ResolutionLodBiasDirectional=-2 MarkCoarsePagesDirectional=0 r.Nanite.VSMInvalidateOnLODDelta="
    check_blame(findings_at(trace, FINE "0", 5, NO_FAULT), "streamed_lod", "dome");
    check_blame(findings_at(trace, FINE "1 DeferredInvalidationBudget=0", 5, NO_FAULT), "deferred", "dome");
    check_clean(findings_at(trace, FINE "1", 5, NO_FAULT));
}

#define STEP_BACK CAMERA("'position':[0,4,10]")

// The crate's centre is 9.49 m from the camera, and then 10.44 m. Its sphere is 0.325 of the screen, and then 0.295.
TEST(a_page_that_holds_another_lod_is_stale) {
    const char *trace =
        yard(SUN "{'op':'mesh','id':'chain','shape':'box','lods':[{'mesh':'sphere','screen_size':0.31}]}," ADD(
                 "crate", "chain", "'position':[0,1,0],'scale':2,'nanite':false"),
             STEP_BACK);
    check_clean(findings_at(trace, "", 2, NO_FAULT));
    check_blame(findings_at(trace, "", 6, NO_FAULT), "mesh_lod", "crate");
    check_clean(findings_at(trace, "Cache=0", 3, NO_FAULT));
}

TEST(a_caster_that_leaves_its_range_is_stale) {
    const char *trace = yard(SUN CRATE(",'draw_distance':10"), STEP_BACK);
    check_clean(findings_at(trace, "", 2, NO_FAULT));
    check_blame(findings_at(trace, "", 6, NO_FAULT), "draw_distance", "crate");
}

// An update that invalidates nothing itself must not hide the crossing.
TEST(a_caster_that_enters_its_range_must_invalidate) {
    const char *const changes[] = {ONLOOKER, ONLOOKER UPDATE("crate", "'group':'near'")};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *trace = yard(STEP_BACK SUN CRATE(",'draw_distance':10"), changes[i]);
        check_clean(findings_at(trace, "", 3, NO_FAULT));
        check_blame(findings_at(trace, "", 3, SKIP_INVALIDATION), "unexplained", "");
    }
}

TEST(a_move_out_of_range_must_still_invalidate) {
    const char *trace = yard(SUN CRATE(",'draw_distance':9.5"), UPDATE("crate", "'position':[0,1,-0.1]"));
    check_clean(findings_at(trace, UNMASKED, 3, NO_FAULT));
    check_blame(findings_at(trace, UNMASKED, 3, SKIP_INVALIDATION), "unexplained", "");
}

TEST(a_redraw_that_a_policy_puts_off_is_deferred) {
    check_blame(findings_at(yard(SUN CRATE(""), SHOVE),
                            UNMASKED "sim.InvalidationPolicy=oldest sim.InvalidationBudget=0", 5, NO_FAULT),
                "deferred", "crate");
}

// The finer pages of frame 3 hold far more clusters than the queues start with.
TEST(a_redraw_that_fills_its_queues_is_resumed) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER SET("ResolutionLodBiasDirectional", "3"));
    for (int i = 0; i < 12; i++)
        trace_add(0, ADD("ball %d", "sphere", "'position':[0,%d,0],'scale':9,'nanite':false"), i, -4 - i);
    trace_add(3, SET("ResolutionLodBiasDirectional", "-3"));
    const char *trace = trace_end(5), *settings = "MaxPhysicalPages=512";
    const History *plain = replay_with((ReplaySpec){trace, settings, .options.project = true});
    const History *checked = replay_with((ReplaySpec){trace, settings, .options = {.project = true, .verify = true}});
    const Verifier *verifier = replaying()->features.verifier;
    assert_true(verifier->scratch->queues.capacities[QUEUE_CANDIDATES] >
                verifier->scratch->queues.capacities[QUEUE_NODES]);
    assert_same_frames(plain, checked);
    check_clean(&verifier->audits->findings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skipped_invalidation_is_unexplained),
        cmocka_unit_test(a_skipped_merge_is_unexplained),
        cmocka_unit_test(a_stale_region_covers_only_its_own_instances_box),
        cmocka_unit_test(corrupt_lists_tables_pyramids_and_requests_are_violations),
        cmocka_unit_test(a_static_instance_that_moves_is_stale_until_its_pages_are_redrawn),
        cmocka_unit_test(a_removed_instance_is_named_after_its_handle_is_reused),
        cmocka_unit_test(a_coarse_page_catches_up_when_mode_2_ends),
        cmocka_unit_test(a_distant_light_is_stale_until_its_turn),
        cmocka_unit_test(wind_that_starts_is_one_frame_late),
        cmocka_unit_test(detail_that_streams_in_is_stale_unless_it_invalidates),
        cmocka_unit_test(a_page_that_holds_another_lod_is_stale),
        cmocka_unit_test(a_caster_that_leaves_its_range_is_stale),
        cmocka_unit_test(a_caster_that_enters_its_range_must_invalidate),
        cmocka_unit_test(a_move_out_of_range_must_still_invalidate),
        cmocka_unit_test(a_redraw_that_a_policy_puts_off_is_deferred),
        cmocka_unit_test(a_redraw_that_fills_its_queues_is_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
