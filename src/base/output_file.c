#include "base/output_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/partial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    dev_t device;
    ino_t inode;
} FileIdentity;

static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;
static FileIdentity *inputs;
static char ***watched_paths;

// Call with the lock held.
static bool is_listed(const struct stat *status) {
    for (size_t i = 0; i < arrlenu(inputs); i++)
        if (inputs[i].device == status->st_dev && inputs[i].inode == status->st_ino)
            return true;
    return false;
}

// Likewise.
static void add_watched(const char *path) {
    for (size_t i = 0; i < arrlenu(*watched_paths); i++)
        if (strcmp((*watched_paths)[i], path) == 0)
            return;
    arrput(*watched_paths, copy_text(path));
}

void output_watch_inputs(char ***paths) {
    pthread_mutex_lock(&inputs_lock);
    watched_paths = paths;
    pthread_mutex_unlock(&inputs_lock);
}

void output_protect(const char *path) {
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 || !S_ISREG(status.st_mode))
        return;
    pthread_mutex_lock(&inputs_lock);
    if (!is_listed(&status))
        arrput(inputs, ((FileIdentity){status.st_dev, status.st_ino}));
    if (watched_paths)
        add_watched(path);
    pthread_mutex_unlock(&inputs_lock);
}

static bool is_input(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    pthread_mutex_lock(&inputs_lock);
    bool listed = is_listed(&status);
    pthread_mutex_unlock(&inputs_lock);
    return listed;
}

static bool check_not_input(const char *path, Error *error) {
    return !is_input(path) ||
           fail_input(error, "%s is an input of this command; choose another name for the output", path);
}

static bool fail_to_write(const char *path, Error *error) {
    int cause = errno ? errno : EIO;
    bool wrong_path = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == ENAMETOOLONG;
    error_set(error, wrong_path ? STATUS_BAD_INPUT : STATUS_SYSTEM_FAILED, "cannot write %s: %s", path,
              cause == ENOENT ? "its folder does not exist" : strerror(cause));
    return false;
}

// With links followed. The caller frees it.
static char *target_of(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : copy_text(path);
}

// The file need not exist. The caller frees the result.
static char *full_name(const char *path) {
    char *target = target_of(path), *folder = path_beside(target, "."), *full_folder = target_of(folder);
    char *name = format_text("%s/%s", full_folder, basename(target));
    free(target);
    free(folder);
    free(full_folder);
    return name;
}

static bool check_distinct(const char *path, const char *other, Error *error) {
    char *first = full_name(path), *second = full_name(other);
    bool distinct = strcmp(first, second) != 0 || strcmp(first, "/dev/null") == 0;
    free(first);
    free(second);
    return distinct || fail_input(error, "%s is named for two outputs", path);
}

void output_remove_left_over(const char *path) {
    char *target = target_of(path);
    partial_remove_left_over(target, is_input);
    free(target);
}

static void release(OutputFile *file) {
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    free(file->path);
    free(file->partial_path);
    *file = (OutputFile){0};
}

static bool check_name(const char *path, Error *error) {
    if (!*path)
        return fail_input(error, "the output's name is empty");
    if (!check_not_input(path, error))
        return false;
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || fail_to_write(path, error);
    errno = EISDIR;
    return (!S_ISDIR(status.st_mode) && access(path, W_OK) == 0) || fail_to_write(path, error);
}

static bool is_pipe_or_device(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool open_partial(OutputFile *file, const char *path, Error *error) {
    file->path = target_of(path);
    int descriptor = partial_create(file->path, &file->partial_path);
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file->stream) {
        fail_to_write(path, error);
        release(file);
        return false;
    }
    struct stat earlier;
    if (stat(path, &earlier) == 0)
        fchmod(descriptor, earlier.st_mode & ACCESSPERMS);
    return true;
}

// A pipe is not opened, which its reader would take for the end.
bool output_check(const char *path, Error *error) {
    OutputFile trial = {0};
    bool ok = !path || strcmp(path, "-") == 0 ||
              (check_name(path, error) && (is_pipe_or_device(path) || open_partial(&trial, path, error)));
    output_discard(&trial);
    return ok;
}

bool output_check_all(const char *const *paths, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++)
            if (paths[i] && paths[j] && !check_distinct(paths[i], paths[j], error))
                return false;
        if (!output_check(paths[i], error))
            return false;
    }
    return true;
}

bool output_open(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){0};
    if (strcmp(path, "-") == 0) {
        *file = (OutputFile){.stream = stdout, .path = copy_text("standard output")};
        return true;
    }
    if (!check_name(path, error))
        return false;
    if (!is_pipe_or_device(path)) {
        output_remove_left_over(path);
        return open_partial(file, path, error);
    }
    FILE *stream = fopen(path, "we");
    if (!stream)
        return fail_to_write(path, error);
    *file = (OutputFile){.stream = stream, .path = copy_text(path)};
    return true;
}

bool output_flush(OutputFile *file, Error *error) {
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || fail_to_write(file->path, error);
}

static bool take_name(OutputFile *file, Error *error) {
    // Inputs are found as a trace plays, so the check at opening is not enough.
    if (!check_not_input(file->path, error))
        return false;
    // Some file systems report failed writes only on closing. A copy is closed, so that the lock stays.
    int descriptor = fileno(file->stream);
    if (close(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) != 0)
        return fail_to_write(file->path, error);
    if (!partial_is_at(descriptor, file->partial_path))
        return fail_system(error, "cannot write %s: another process removed %s", file->path, file->partial_path);
    return rename(file->partial_path, file->path) == 0 || fail_to_write(file->path, error);
}

bool output_commit(OutputFile *file, Error *error) {
    if (!file->stream)
        return true;
    if (!output_flush(file, error) || (file->partial_path && !take_name(file, error))) {
        output_discard(file);
        return false;
    }
    release(file);
    return true;
}

void output_discard(OutputFile *file) {
    if (file->partial_path && partial_is_at(fileno(file->stream), file->partial_path))
        unlink(file->partial_path);
    release(file);
}

void output_keep_partial(OutputFile *file) {
    if (file->partial_path)
        warning("the unfinished output is in %s", file->partial_path);
    release(file);
}

bool output_commit_unfinished(OutputFile *file, char **kept_at, Error *error) {
    if (!file->partial_path || access(file->path, F_OK) != 0)
        return output_commit(file, error);
    bool ok = output_flush(file, error);
    if (kept_at)
        *kept_at = copy_text(file->partial_path);
    output_keep_partial(file);
    return ok;
}

bool output_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, error);
}
