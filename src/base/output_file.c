#include "base/output_file.h"

#include "base/memory.h"

#include <errno.h>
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

static bool check_not_input(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    pthread_mutex_lock(&inputs_lock);
    bool is_input = is_listed(&status);
    pthread_mutex_unlock(&inputs_lock);
    return !is_input || fail_input(error, "%s is an input of this command; choose another name for the output", path);
}

static bool fail_to_write(const char *path, Error *error) {
    int cause = errno ? errno : EIO;
    bool wrong_path = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == ENAMETOOLONG;
    error_set(error, wrong_path ? STATUS_BAD_INPUT : STATUS_SYSTEM_FAILED, "cannot write %s: %s", path,
              strerror(cause));
    return false;
}

// Another process, running or killed, may own PATH.partial.
static void create_partial(OutputFile *file) {
    file->partial_path = format_text("%s.partial", file->path);
    for (unsigned attempt = 2; !(file->stream = fopen(file->partial_path, "wxe")) && errno == EEXIST; attempt++) {
        free(file->partial_path);
        file->partial_path = format_text("%s.%u.partial", file->path, attempt);
    }
}

static void release(OutputFile *file) {
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    free(file->path);
    free(file->partial_path);
    *file = (OutputFile){0};
}

bool output_open(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){0};
    if (strcmp(path, "-") == 0) {
        *file = (OutputFile){.stream = stdout, .path = copy_text("standard output")};
        return true;
    }
    if (!*path)
        return fail_input(error, "the output's name is empty");
    if (!check_not_input(path, error))
        return false;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *target = exists && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    file->path = target ? target : copy_text(path);
    if (exists && !S_ISREG(status.st_mode))
        file->stream = fopen(path, "we");
    else if (!exists || access(path, W_OK) == 0)
        create_partial(file);
    if (!file->stream) {
        fail_to_write(path, error);
        release(file);
        return false;
    }
    if (exists && file->partial_path)
        fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS);
    return true;
}

bool output_flush(OutputFile *file, Error *error) {
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || fail_to_write(file->path, error);
}

static bool take_name(OutputFile *file, Error *error) {
    // Inputs are found as a trace plays, so the check at opening is not enough.
    if (!check_not_input(file->path, error))
        return false;
    int closed = fclose(file->stream);
    file->stream = NULL;
    return (closed == 0 && rename(file->partial_path, file->path) == 0) || fail_to_write(file->path, error);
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
    if (file->partial_path)
        unlink(file->partial_path);
    release(file);
}

void output_keep_partial(OutputFile *file) {
    if (file->partial_path)
        warning("the unfinished output is in %s", file->partial_path);
    release(file);
}

bool output_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, error);
}
