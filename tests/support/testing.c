#include "support/testing.h"

#include "base/memory.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Holding on to everything keeps tests free of clean-up and LeakSanitizer quiet about it.
static void **kept;

static void *keep(void *block) {
    arrput(kept, block);
    return block;
}

// Declares `name` as the formatted arguments that follow `format`.
#define FORMATTED(name, format) \
    char *name = NULL; \
    va_list arguments; \
    va_start(arguments, format); \
    assert_true(vasprintf(&(name), format, arguments) >= 0); \
    va_end(arguments); \
    keep(name)

const char *textf(const char *format, ...) {
    FORMATTED(text, format);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

static char *scratch_folder;

static void remove_scratch_folder(void) {
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        const char *parent = getenv("TMPDIR");
        scratch_folder = format_text("%s/vsmsim-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        setenv("SCRATCH", scratch_folder, 1);
        atexit(remove_scratch_folder);
    }
    return textf("%s/%s", scratch_folder, name);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t size) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(textf("%.*s", (int)(slash - name), name)), ACCESSPERMS);
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_file(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}

const char *file_text(const char *path) {
    struct stat status = {0};
    if (stat(path, &status) != 0)
        fail_msg("there is no file %s", path);
    char *text = keep(allocate_zeroed((size_t)status.st_size + 1, 1));
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(text, 1, (size_t)status.st_size, file), status.st_size);
    fclose(file);
    return text;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

const char *data_path(const char *name) {
    const char *folder = getenv("VSMSIM_DATA");
    if (folder && *folder)
        return textf("%s/%s", folder, name);
    print_message("skipped: VSMSIM_DATA is unset\n");
    skip();
    return "";
}

Outcome shell(const char *format, ...) {
    FORMATTED(command, format);
    const char *out = scratch_path(".stdout");
    const char *err = scratch_path(".stderr");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
    char *script = keep(format_text(": \"${VSMSIM:=$PWD/build/vsmsim}\"; PATH=${VSMSIM%%/*}:$PATH; %s", command));
    char *words[] = {"bash", "-o", "pipefail", "-c", script, NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, "bash", &actions, NULL, words, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), file_text(out), file_text(err)};
}

const char *shell_ok(const char *format, ...) {
    FORMATTED(command, format);
    Outcome outcome = shell("%s", command);
    if (outcome.status != 0) {
        fprintf(stderr, "%s\n%s%s", command, outcome.out, outcome.err);
        fail_msg("the command ended with status %d", outcome.status);
    }
    return outcome.out;
}

Outcome vsmsim(const char *format, ...) {
    FORMATTED(words, format);
    return shell("vsmsim %s", words);
}

const cJSON *vsmsim_json(const char *format, ...) {
    FORMATTED(words, format);
    return parsed_json(shell_ok("vsmsim %s --json", words));
}

const cJSON *parsed_json(const char *text) {
    cJSON *root = cJSON_ParseWithOpts(text, NULL, true);
    if (!root)
        fail_msg("not one JSON document: %s", text);
    return keep(root);
}

const cJSON *json_at(const cJSON *root, const char *path) {
    size_t index = 0;
    for (const cJSON *member = root ? root->child : NULL; member; member = member->next, index++) {
        char index_text[24];
        snprintf(index_text, sizeof index_text, "%zu", index);
        const char *key = member->string ? member->string : index_text;
        size_t length = strlen(key);
        if (strcmp(path, key) == 0)
            return member;
        bool leads_here = strncmp(path, key, length) == 0 && path[length] == '.';
        const cJSON *found = leads_here ? json_at(member, path + length + 1) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static const cJSON *typed_at(const cJSON *root, const char *path, cJSON_bool (*has_type)(const cJSON *)) {
    const cJSON *value = json_at(root, path);
    if (!has_type(value))
        fail_msg("%s is missing or of another type in %s", path, (char *)keep(cJSON_PrintUnformatted(root)));
    return value;
}

double number_at(const cJSON *root, const char *path) {
    return cJSON_GetNumberValue(typed_at(root, path, cJSON_IsNumber));
}

const char *text_at(const cJSON *root, const char *path) {
    return cJSON_GetStringValue(typed_at(root, path, cJSON_IsString));
}

bool bool_at(const cJSON *root, const char *path) {
    return cJSON_IsTrue(typed_at(root, path, cJSON_IsBool));
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "%s \"%s\" in:\n%s\n", wanted ? "expected" : "did not expect", part, text);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (fabs(value - expected) <= tolerance)
        return;
    fprintf(stderr, "%.17g is not within %g of %.17g\n", value, tolerance, expected);
    _fail(file, line);
}

void check_fails(Outcome outcome, int status, const char *part, const char *file, int line) {
    if (outcome.status != status) {
        fprintf(stderr, "expected status %d, not %d, after:\n%s%s\n", status, outcome.status, outcome.out, outcome.err);
        _fail(file, line);
    }
    check_contains(outcome.err, part, true, file, line);
}
