// A consumer that reads only the change bits must stay in step with a plain model, over random events.
#include "support/played.h"

#include <stdio.h>

enum { IDS = 300, FRAMES = 400 };

// By id: its x, or 0 while it is absent.
typedef int Model[IDS];

static void write_random_event(FILE *file, Model model, unsigned short seed[3]) {
    int id = (int)(nrand48(seed) % IDS), x = (int)(nrand48(seed) % 3);
    if (!model[id])
        fprintf(file, "{\"op\":\"add\",\"mesh\":\"box\",\"id\":%d,\"position\":[%d,0,0]}", id, ++x);
    else if (x == 0)
        fprintf(file, "{\"op\":\"remove\",\"id\":\"%d\"}", id);
    else
        fprintf(file, "{\"op\":\"move\",\"ids\":[%d],\"positions\":[%d,0,0]}", id, x);
    model[id] = x;
}

typedef struct {
    int id, x; // x is 0 in an empty slot
} Mirrored;

static void follow_changes(Mirrored *mirrored, const Instance *instance) {
    uint32_t changes = instance->changes;
    int x = (int)instance->transform.origin.x;
    assert_int_not_equal(changes, 0);
    assert_int_equal(mirrored->x == 0, changes == CHANGE_ADDED);
    if (changes & CHANGE_TRANSFORM) {
        assert_int_equal(x == mirrored->x, (changes & CHANGE_RESENT) != 0);
        mirrored->x = x;
    }
    if (changes & CHANGE_REMOVED)
        mirrored->x = 0;
    if (changes & CHANGE_ADDED)
        *mirrored = (Mirrored){(int)strtol(instance->id, NULL, 10), x};
}

TEST(change_bits_tell_the_whole_story) {
    static Model models[FRAMES];
    unsigned short seed[3] = {4, 5, 6};
    const char *path = quoted_file("random.jsonl", TRACE_HEADER FRAME(0, BOX_MESH));
    FILE *file = fopen(path, "a");
    for (int frame = 1; frame < FRAMES; frame++) {
        memcpy(models[frame], models[frame - 1], sizeof(Model));
        for (long events = 1 + nrand48(seed) % 400; events > 0; events--) {
            fprintf(file, "{\"frame\":%d,\"events\":[", frame);
            write_random_event(file, models[frame], seed);
            fputs("]}\n", file);
        }
    }
    fclose(file);

    Mirrored mirror[IDS] = {0};
    const Scene *scene = play_with((PlaybackOptions){.path = path, .without_clusters = true});
    for (int frame = 1; frame < FRAMES; frame++) {
        play_next();
        assert_in_range(arrlenu(scene->instances), 0, IDS);
        for (size_t i = 0; i < arrlenu(scene->changed); i++)
            follow_changes(&mirror[scene->changed[i]], &scene->instances[scene->changed[i]]);
        Model seen = {0};
        for (int slot = 0; slot < IDS; slot++)
            seen[mirror[slot].id] += mirror[slot].x;
        assert_memory_equal(seen, models[frame], sizeof seen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(change_bits_tell_the_whole_story),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
