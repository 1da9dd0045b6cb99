#include "support/played.h"

static Playback *current;

__attribute__((destructor)) static void stop_playing(void) {
    playback_close(current);
    current = NULL;
}

const char *quoted_file(const char *name, const char *text) {
    char *json = copy_text(text);
    for (char *c = json; (c = strchr(c, '\''));)
        *c = '"';
    const char *path = scratch_file(name, json);
    free(json);
    return path;
}

const Scene *play_with(PlaybackOptions options) {
    stop_playing();
    Error error = {0};
    current = playback_open(&options, &error);
    assert_string_equal(error.message, "");
    return play_next();
}

const Scene *play(const char *trace) {
    stop_playing();
    return play_with((PlaybackOptions){.path = quoted_file("played.jsonl", trace), .without_clusters = true});
}

const Scene *play_next(void) {
    Error error = {0};
    PlaybackStatus status = playback_next(current, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(status, PLAYBACK_FRAME);
    return playback_scene(current);
}

Playback *playing(void) {
    return current;
}

const char *fault_of(const char *path) {
    Error error = {0};
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, &error);
    while (playback && playback_next(playback, &error) == PLAYBACK_FRAME)
        continue;
    playback_close(playback);
    return error.status == STATUS_BAD_INPUT ? textf("%s", error.message) : "(no fault of the input)";
}

const Instance *instance_named(const char *id) {
    const Scene *scene = playback_scene(current);
    for (size_t i = 0; i < arrlenu(scene->instances); i++)
        if (scene->instances[i].alive && strcmp(scene->instances[i].id, id) == 0)
            return &scene->instances[i];
    fail_msg("no instance is named %s", id);
    abort();
}

const Light *light_named(const char *id) {
    const Scene *scene = playback_scene(current);
    for (size_t i = 0; i < arrlenu(scene->lights); i++)
        if (strcmp(scene->lights[i].id, id) == 0)
            return &scene->lights[i];
    fail_msg("no light is named %s", id);
    abort();
}

void check_vec3(Vec3 value, Vec3 expected, const char *file, int line) {
    check_near(value.x, expected.x, 1e-6, file, line);
    check_near(value.y, expected.y, 1e-6, file, line);
    check_near(value.z, expected.z, 1e-6, file, line);
}
