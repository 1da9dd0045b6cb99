// Each shader alone, on buffers filled by hand.
#include "support/kernel.h"

static const Map SUN_MAP = {.flags = MAP_SUN | MAP_IN_VIEW, .mip_end = 1, .storage_halves = 5, .sun_level = 6};

enum { POOL = 6, TICK = 50, TABLE_WORDS = MAP_PAGES * MAP_PAGES };

typedef struct {
    UniformBlock *block;
    PhysicalPage *pages;
    Request *requests;
    uint *lists, *tables;
} Pool;

// Slot i holds a page that was last requested in `ticks[i]`, or nothing for 0. Every request is new.
static Pool pool_of(const uint *ticks, uint32_t slots, uint32_t request_count) {
    Pool pool = {kernel_begin(slots, &SUN_MAP, 1), NULL, NULL, NULL, NULL};
    Uniforms *u = pool.block->configurations;
    pool.block->frame.world.tick = TICK;
    pool.pages = KERNEL_ARRAY(u->target.pages, PhysicalPage, slots);
    pool.tables = KERNEL_ARRAY(u->target.page_tables, uint, TABLE_WORDS);
    pool.lists = KERNEL_ARRAY(u->paging.lists, uint, LIST_COUNT * slots);
    KERNEL_QUEUE(QUEUE_REQUESTS, RequestedPage, request_count);
    pool.requests = KERNEL_ARRAY(u->paging.requests, Request, request_count);
    KERNEL_ARRAY(u->paging.page_keys, uvec4, slots);
    KERNEL_ARRAY(u->paging.request_keys, uvec4, request_count);
    // Later slots have lower addresses.
    for (uint32_t i = 0; i < slots; i++)
        pool.pages[i] = (PhysicalPage){
            .flags = ticks[i] ? PAGE_RESIDENT : 0, .last_tick = ticks[i], .order = slots - i, .entry = i};
    for (uint32_t i = 0; i < request_count; i++)
        pool.requests[i] = (Request){.flags = REQUEST_NEW, .slot = NONE};
    return pool;
}

static const Control *allocate(void) {
    return kernel_run((Kernel){"allocate/allocate.comp", .threads = most_group_threads(test_gpu())}, 1);
}

// As bits.
static uint32_t slots_on_list(const Pool *pool, const Control *control, uint32_t list) {
    uint32_t slots = 0;
    for (uint32_t i = 0; i < control->list_lengths[list]; i++)
        slots |= 1U << pool->lists[list * POOL + i];
    return slots;
}

TEST(a_full_pool_gives_up_its_oldest_pages) {
    Pool pool = pool_of((uint[]){TICK, 30, 10, 30, 49, 30}, POOL, 2);
    const Control *control = allocate();
    assert_int_equal(1U << pool.requests[0].slot | 1U << pool.requests[1].slot, 1U << 2 | 1U << 5);
    assert_int_equal(slots_on_list(&pool, control, LIST_REQUESTED), 0x25);
    assert_int_equal(slots_on_list(&pool, control, LIST_LRU), 0x1a);
    assert_int_equal(slots_on_list(&pool, control, LIST_EMPTY), 0);
    assert_int_equal(control_counter(control, COUNTER_LRU_RETAINED), 3);
}

TEST(one_free_page_is_used_before_any_is_evicted) {
    Pool pool = pool_of((uint[]){1, 2, 3, 0, 4, TICK}, POOL, 1);
    const Control *control = allocate();
    assert_int_equal(pool.requests[0].slot, 3);
    assert_int_equal(slots_on_list(&pool, control, LIST_LRU), 0x17);

    pool = pool_of((uint[]){TICK, TICK, TICK, 0, TICK, TICK}, POOL, 3);
    pool.requests[0].priority = 1;
    allocate();
    assert_true(pool.requests[0].slot == NONE && pool.requests[1].slot == 3 && pool.requests[2].slot == NONE);
}

TEST(with_every_page_requested_nothing_is_served) {
    Pool pool = pool_of((uint[]){TICK, TICK, TICK, TICK, TICK, TICK}, POOL, 2);
    const Control *control = allocate();
    assert_true(pool.requests[0].slot == NONE && pool.requests[1].slot == NONE);
    assert_int_equal(slots_on_list(&pool, control, LIST_REQUESTED), 0x3f);
}

TEST(pages_expire_one_frame_past_the_age_limit) {
    Pool pool = pool_of((uint[]){TICK - 5, TICK - 6, 1, 0, TICK, TICK}, POOL, 0);
    pool.block->configurations->rules.max_page_age = 5;
    pool.pages[2].flags |= PAGE_OUT_OF_VIEW;
    const Control *control = allocate();
    assert_int_equal(slots_on_list(&pool, control, LIST_EMPTY), 0x0a);
    assert_int_equal(control_counter(control, COUNTER_LRU_EXPIRED), 1);
    assert_int_equal(pool.tables[1], ENTRY_EXPIRED);
}

// Many pages share a tick, so that selection goes through several digits and words.
TEST(selection_evicts_exactly_the_lowest_of_the_largest_pool) {
    enum { SLOTS = 32768, MISSES = 4001 };
    static uint ticks[SLOTS];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < SLOTS; i++)
        ticks[i] = 1 + (uint)random_below(&seed, TICK - 1);
    Pool pool = pool_of(ticks, SLOTS, MISSES);
    allocate();
    static bool evicted[SLOTS];
    for (uint32_t i = 0; i < MISSES; i++) {
        assert_true(pool.requests[i].slot < SLOTS && !evicted[pool.requests[i].slot]);
        evicted[pool.requests[i].slot] = true;
    }
    uint64_t last_evicted = 0, first_kept = UINT64_MAX;
    for (uint32_t i = 0; i < SLOTS; i++) {
        uint64_t key = (uint64_t)ticks[i] << 32 | (SLOTS - i);
        last_evicted = evicted[i] ? MAX(last_evicted, key) : last_evicted;
        first_kept = evicted[i] ? first_kept : MIN(first_kept, key);
    }
    assert_true(last_evicted < first_kept);
}

TEST(gather_lists_requests_in_address_order_and_clears_them) {
    UniformBlock *block = kernel_begin(1, &SUN_MAP, 1);
    uint *bits =
        KERNEL_ARRAY(block->configurations->paging.request_bits, uint, 2 * TABLE_WORDS) + request_bits_of(0, 0);
    KERNEL_ARRAY(block->configurations->paging.view_requests, ViewRequests, MAP_MIPS)->first = 3;
    KERNEL_QUEUE(QUEUE_REQUESTED_VIEWS, uint, 1);
    const RequestedPage *requests = KERNEL_QUEUE(QUEUE_REQUESTS, RequestedPage, 8);
    const uint pages[][3] = {{0, 0, REQUEST_PIXEL},
                             {15, 0, REQUEST_COARSE},
                             {127, 3, REQUEST_COARSE | REQUEST_PIXEL},
                             {16, 64, REQUEST_PIXEL},
                             {127, 127, REQUEST_PIXEL}};
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        bits[pages[i][1] * 8 + pages[i][0] / 16] |= pages[i][2] << pages[i][0] % 16 * 2;
    kernel_run((Kernel){"allocate/gather.comp", .threads = group_threads(test_gpu(), 256)}, 1);
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        assert_int_equal(requests[3 + i].page, pages[i][0] | pages[i][1] << 8);
        assert_int_equal(requests[3 + i].flags, pages[i][2]);
    }
    assert_int_equal(requests[2].flags | requests[8].flags, 0);
    for (size_t i = 0; i < TABLE_WORDS / 16; i++)
        assert_int_equal(bits[i], 0);
}

TEST(panning_forgets_only_the_entries_that_left_the_window) {
    Map map = SUN_MAP;
    map.previous_window = (ivec2){-96, 32}, map.window = (ivec2){-64, -32};
    UniformBlock *block = kernel_begin(1, &map, 1);
    uint *table = KERNEL_ARRAY(block->configurations->target.page_tables, uint, 3 * TABLE_WORDS);
    memset(table, 1, TABLE_WORDS * sizeof *table);
    TableJob *jobs = KERNEL_ARRAY(block->configurations->paging.table_moves, TableJob, 4);
    block->configurations->paging.table_move_count = 4;
    for (uint i = 0; i < 4; i++)
        jobs[i] = (TableJob){TABLE_JOB_PAN, i * TABLE_JOB_WORDS, TABLE_JOB_WORDS, 0};
    kernel_run((Kernel){"allocate/move_tables.comp", .threads = group_threads(test_gpu(), 256)}, 4);
    for (int y = 32; y < 160; y++)
        for (int x = -96; x < 32; x++)
            assert_int_equal(table[y % 128 * 128 + (x + 128) % 128] != 0, x >= -64 && y < 96);
}

TEST(table_jobs_zero_and_save_their_own_words) {
    for (int saves = 0; saves < 2; saves++) {
        Uniforms *u = kernel_begin(1, &SUN_MAP, 1)->configurations;
        uint *tables = KERNEL_ARRAY(u->target.page_tables, uint, 3 * TABLE_WORDS);
        u->paging.table_storage = u->target.page_tables;
        for (uint i = 0; i < 256; i++)
            tables[i] = 1000 + i;
        *KERNEL_ARRAY(u->paging.table_clears, TableJob, 1) = (TableJob){TABLE_JOB_ZERO, 16, 64, 0};
        *KERNEL_ARRAY(u->paging.table_moves, TableJob, 1) = (TableJob){TABLE_JOB_SAVE, 128, 64, 0};
        u->paging.table_clear_count = u->paging.table_move_count = 1;
        kernel_run((Kernel){saves ? "allocate/move_tables.comp" : "allocate/clear_tables.comp",
                            .threads = group_threads(test_gpu(), 256)},
                   2);
        for (uint i = 0; i < 256; i++) {
            bool saved = saves && i >= 128 && i < 192;
            assert_int_equal(tables[i], saved || (!saves && i >= 16 && i < 80) ? 0 : 1000 + i);
            assert_int_equal(tables[previous_table_of_sun(0, SUN_MAP.storage_halves) + i], saved ? 1000 + i : 0);
        }
    }
}

enum { SLOTS = 3 };

// Two layers of random depths, and what they held at first.
typedef struct {
    UniformBlock *block;
    PhysicalPage *pages;
    uint *now[2];
    uint before[2][SLOTS * PAGE_TEXELS];
} Layers;

static Layers *random_layers(void) {
    static Layers layers;
    layers.block = kernel_begin(SLOTS, &SUN_MAP, 1);
    Target *target = &layers.block->configurations->target;
    layers.pages = KERNEL_ARRAY(target->pages, PhysicalPage, SLOTS);
    layers.now[LAYER_DYNAMIC] = KERNEL_ARRAY(target->dynamic_layer, uint, SLOTS * PAGE_TEXELS);
    layers.now[LAYER_STATIC] = KERNEL_ARRAY(target->static_layer, uint, SLOTS * PAGE_TEXELS);
    uint64_t seed = 2;
    for (int layer = 0; layer < 2; layer++)
        for (uint i = 0; i < SLOTS * PAGE_TEXELS; i++)
            layers.now[layer][i] = layers.before[layer][i] = 0x3e000000 + (uint)random_below(&seed, 0x800000);
    return &layers;
}

TEST(layers_are_cleared_or_seeded_and_others_left_alone) {
    Layers *layers = random_layers();
    uint *jobs = KERNEL_QUEUE(QUEUE_CLEARS, uint, 3);
    jobs[0] = (0 * 2 + LAYER_STATIC) << 1;
    jobs[1] = (1 * 2 + LAYER_DYNAMIC) << 1 | 1;
    jobs[2] = (2 * 2 + LAYER_DYNAMIC) << 1;
    kernel_run((Kernel){"allocate/initialize_pages.comp", .threads = group_threads(test_gpu(), 512)}, 4);
    for (uint i = 0; i < SLOTS * PAGE_TEXELS; i++) {
        const uint dynamic[] = {layers->before[LAYER_DYNAMIC][i], layers->before[LAYER_STATIC][i], 0};
        assert_int_equal(layers->now[LAYER_DYNAMIC][i], dynamic[i / PAGE_TEXELS]);
        assert_int_equal(layers->now[LAYER_STATIC][i], i < PAGE_TEXELS ? 0 : layers->before[LAYER_STATIC][i]);
    }
}

TEST(the_merge_keeps_the_nearer_depth_where_the_static_layer_was_drawn) {
    Layers *layers = random_layers();
    uint *finished = KERNEL_QUEUE(QUEUE_FINISHED_PAGES, uint, 2);
    finished[0] = 2, finished[1] = 0;
    layers->pages[2].dirty = layers->pages[1].dirty = DIRTY_STATIC;
    const Control *control = kernel_run((Kernel){"finish/merge.comp", .threads = group_threads(test_gpu(), 512)}, 2);
    assert_int_equal(control_counter(control, COUNTER_PAGES_MERGED), 1);
    for (uint i = 0; i < SLOTS * PAGE_TEXELS; i++)
        assert_int_equal(
            layers->now[LAYER_DYNAMIC][i],
            MAX(layers->before[LAYER_DYNAMIC][i], i / PAGE_TEXELS == 2 ? layers->before[LAYER_STATIC][i] : 0));
}

static void check_hzb(const uint *hzb, const Layers *layers, uint slot, bool merged) {
    for (uint size = 8; size <= PAGE_SIZE; size *= 2) {
        uint cells = PAGE_SIZE / size;
        for (uint cell = 0; cell < cells * cells; cell++) {
            uint farthest = UINT32_MAX;
            for (uint n = 0; n < size * size; n++) {
                uint i =
                    slot * PAGE_TEXELS + (cell / cells * size + n / size) * PAGE_SIZE + cell % cells * size + n % size;
                farthest =
                    MIN(farthest, MAX(layers->before[LAYER_STATIC][i], merged ? layers->before[LAYER_DYNAMIC][i] : 0));
            }
            assert_int_equal(*hzb++, farthest);
        }
    }
}

TEST(an_hzb_holds_the_farthest_depths_and_is_built_only_when_out_of_date) {
    for (uint merged = 0; merged < 2; merged++) {
        Layers *layers = random_layers();
        const uint *hzb = KERNEL_ARRAY(layers->block->configurations->target.hzb, uint, 2 * SLOTS * HZB_WORDS);
        uint *finished = KERNEL_QUEUE(QUEUE_FINISHED_PAGES, uint, 2);
        finished[0] = 1, finished[1] = 2;
        layers->pages[2].flags = PAGE_HZB_VALID << merged;
        layers->block->configurations->rules.flags |= RULE_BUILD_HZB | RULE_MERGED_HZB;
        const Control *control = kernel_run((Kernel){"finish/hzb.comp", .threads = group_threads(test_gpu(), 256),
                                                     .variant = merged * VARIANT_MERGED, .index = QUEUE_FINISHED_PAGES},
                                            2);
        check_hzb(hzb + (merged * SLOTS + 1) * HZB_WORDS, layers, 1, merged);
        assert_int_equal(hzb[(merged * SLOTS + 2) * HZB_WORDS], 0);
        assert_int_equal(layers->pages[1].flags, PAGE_HZB_VALID << merged);
        assert_int_equal(control_counter(control, COUNTER_WORK_HZB_PAGES), 1);
    }
}

// Tile 6 of a page is x from 64 to 95 and y from 32 to 63.
TEST(a_tile_draws_its_listed_triangles_over_what_is_there) {
    Layers *layers = random_layers();
    Target *target = &layers->block->configurations->target;
    const uint bin = (1 * 2 + LAYER_STATIC) * PAGE_TILES + 6;
    *KERNEL_QUEUE(QUEUE_TILES, uint, 1) = bin;
    uint *counts = KERNEL_ARRAY(target->bin_counts[0], uint, SLOTS * 2 * PAGE_TILES);
    uint *listed = KERNEL_ARRAY(target->bins, uint, SLOTS * 2 * PAGE_TILES * BIN_TRIANGLES) + bin * BIN_TRIANGLES;
    counts[bin] = 2, listed[0] = 2, listed[1] = 0;
    LargeTriangle *triangles = KERNEL_QUEUE(QUEUE_LARGE, LargeTriangle, 3);
    // x >= 70, y >= 0 and x + y <= 130, at a depth of x / 512; then everything, but nearer than the near plane from y
    // = 41.
    triangles[0].setup = (Triangle){{{1, 0, -70}, {0, 1, 0}, {-1, -1, 130}}, {1 / 512.0F, 0, 0}, {0.01F, 1}, 0, 0};
    triangles[2].setup = (Triangle){.plane = {0, 1, -39.875F}, .depth_range = {0.01F, 2}};
    const Control *control = kernel_run((Kernel){"raster/tiles.comp", .threads = group_threads(test_gpu(), 64)}, 1);
    uint64_t hits = 0;
    for (uint i = 0; i < PAGE_TEXELS; i++) {
        uint x = i % PAGE_SIZE, y = i / PAGE_SIZE, bits;
        bool in_tile = x / 32 == 2 && y / 32 == 1, first = in_tile && x >= 70 && x + y <= 130,
             second = in_tile && y <= 40;
        float depth = MAX(first ? (float)x / 512 : 0, second && y == 40 ? 0.125F : 0);
        memcpy(&bits, &depth, sizeof bits);
        assert_int_equal(layers->now[LAYER_STATIC][PAGE_TEXELS + i],
                         MAX(bits, layers->before[LAYER_STATIC][PAGE_TEXELS + i]));
        hits += first + second;
    }
    assert_int_equal(control_counter(control, COUNTER_WORK_TEXELS), hits);
    assert_int_equal(counts[bin], 0);
}

// As in section 3.7.3 of the glTF specification: morph first, then blend the joints' results.
TEST(a_pose_morphs_then_skins_and_fits_the_box) {
    enum { AT = 100 }; // each kind of item lies at a multiple of this index, clear of the others
    UniformBlock *block = kernel_begin(1, NULL, 0);
    World *world = &block->frame.world;
    void *geometry = KERNEL_ARRAY(world->geometry, uint, 10000);
    Cluster *clusters = geometry;
    clusters[0] = (Cluster){.vertex_count = 2, .triangle_count = 7};
    ((RigVertex *)geometry)[AT] = (RigVertex){{1, 2, 3}, AT, 1, 0, 0};
    ((RigVertex *)geometry)[AT + 1] = (RigVertex){{1, 0, 0}, AT + 1, 2, AT, 2};
    memcpy((JointWeight *)geometry + AT, (JointWeight[]){{0, 1}, {0, 0.25F}, {1, 0.75F}}, 3 * sizeof(JointWeight));
    memcpy((MorphDelta *)geometry + AT, (MorphDelta[]){{0, {2, 0, 0}}, {1, {0, 4, 0}}}, 2 * sizeof(MorphDelta));
    // A move of 10 along z, and a quarter turn about z.
    const vec4 joints[] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 10}, {0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}};
    memcpy(KERNEL_ARRAY(world->joints, vec4, 9) + 3, joints, sizeof joints);
    memcpy(KERNEL_ARRAY(world->morph_weights, float, 3) + 1, (float[]){0.5F, -0.25F}, 2 * sizeof(float));
    *KERNEL_ARRAY(world->pose_jobs, PoseJob, 1) = (PoseJob){0, 1, 10 * AT, AT, 1, 1};
    kernel_run((Kernel){"scene/pose.comp", .threads = group_threads(test_gpu(), 128)}, 1);

    // The second vertex morphs to (2, -1, 0), which the joints take to (2, -1, 10) and (1, 2, 0).
    const vec4 posed[] = {{1, 2, 13, 0}, {1.25F, 1.25F, 2.5F, 0}};
    const vec3 box[] = {{1.125F, 1.625F, 7.75F}, {0.125F, 0.375F, 5.25F}};
    assert_memory_equal((vec4 *)geometry + 10 * AT, posed, sizeof posed);
    assert_memory_equal(&clusters[1].center, &box[0], sizeof(vec3));
    assert_memory_equal(&clusters[1].extent, &box[1], sizeof(vec3));
    assert_true(clusters[1].first_vertex == 10 * AT && clusters[1].triangle_count == 7);
}

TEST(after_a_halt_a_kernel_changes_nothing) {
    Layers *layers = random_layers();
    KERNEL_QUEUE(QUEUE_CLEARS, uint, 1);
    *KERNEL_ARRAY(layers->block->frame.halt, uint, 2) = 1;
    kernel_run((Kernel){"allocate/initialize_pages.comp", .threads = group_threads(test_gpu(), 512)}, 1);
    assert_memory_equal(layers->now[LAYER_DYNAMIC], layers->before[LAYER_DYNAMIC], PAGE_TEXELS * sizeof(uint));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_pool_gives_up_its_oldest_pages),
        cmocka_unit_test(one_free_page_is_used_before_any_is_evicted),
        cmocka_unit_test(with_every_page_requested_nothing_is_served),
        cmocka_unit_test(pages_expire_one_frame_past_the_age_limit),
        cmocka_unit_test(selection_evicts_exactly_the_lowest_of_the_largest_pool),
        cmocka_unit_test(gather_lists_requests_in_address_order_and_clears_them),
        cmocka_unit_test(panning_forgets_only_the_entries_that_left_the_window),
        cmocka_unit_test(table_jobs_zero_and_save_their_own_words),
        cmocka_unit_test(layers_are_cleared_or_seeded_and_others_left_alone),
        cmocka_unit_test(the_merge_keeps_the_nearer_depth_where_the_static_layer_was_drawn),
        cmocka_unit_test(an_hzb_holds_the_farthest_depths_and_is_built_only_when_out_of_date),
        cmocka_unit_test(a_tile_draws_its_listed_triangles_over_what_is_there),
        cmocka_unit_test(a_pose_morphs_then_skins_and_fits_the_box),
        cmocka_unit_test(after_a_halt_a_kernel_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
