#include "base/file.h"

#include "base/memory.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *path_resolve(const char *path) {
    return realpath(path, NULL);
}

// A descriptor open for reading, or -1. Refuses pipes, devices and folders without waiting on them.
static int file_open_regular(const char *path, Error *error) {
    struct stat status;
    // Looked at first, because merely opening a device can have effects.
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, STATUS_BAD_INPUT, "%s: not a regular file", path);
        return -1;
    }
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
    return descriptor;
}

static bool read_stream(FILE *stream, size_t size_limit, Bytes *bytes, Error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return fail_system(error, "%s", strerror(errno));
    size_t size = (size_t)status.st_size;
    if (size > size_limit)
        return fail_input(error, "the file has %zu bytes, and the limit is %zu", size, size_limit);
    uint8_t *data = reallocate(NULL, size + 1);
    size = fread(data, 1, size, stream);
    if (ferror(stream)) {
        free(data);
        return fail_system(error, "the file cannot be read");
    }
    data[size] = 0;
    *bytes = (Bytes){data, size};
    return true;
}

bool file_read(const char *path, size_t size_limit, Bytes *bytes, Error *error) {
    int descriptor = file_open_regular(path, error);
    if (descriptor < 0)
        return false;
    FILE *stream = fdopen(descriptor, "rb");
    if (!stream) {
        close(descriptor);
        return fail_system(error, "%s: %s", path, strerror(errno));
    }
    bool ok = read_stream(stream, size_limit, bytes, error) || fail_within(error, "%s", path);
    fclose(stream);
    return ok;
}

bool file_read_start(const char *path, void *data, size_t size) {
    int descriptor = file_open_regular(path, &(Error){0});
    if (descriptor < 0)
        return false;
    bool whole = read(descriptor, data, size) == (ssize_t)size;
    close(descriptor);
    return whole;
}

uint64_t file_hash(const char *path) {
    int descriptor = file_open_regular(path, &(Error){0});
    if (descriptor < 0)
        return 0;
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    char block[64 << 10];
    ssize_t length;
    while ((length = read(descriptor, block, sizeof block)) > 0)
        XXH3_64bits_update(state, block, (size_t)length);
    uint64_t hash = length == 0 ? XXH3_64bits_digest(state) : 0;
    XXH3_freeState(state);
    close(descriptor);
    return hash;
}

void file_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool file_changed_since(const char *path, struct timespec time) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_ctim.tv_sec > time.tv_sec ||
           (status.st_ctim.tv_sec == time.tv_sec && status.st_ctim.tv_nsec > time.tv_nsec);
}

bool file_write_at(FILE *file, uint64_t offset, const void *data, size_t size) {
    return pwrite(fileno(file), data, size, (off_t)offset) == (ssize_t)size;
}

bool file_read_at(FILE *file, uint64_t offset, void *data, size_t size) {
    return pread(fileno(file), data, size, (off_t)offset) == (ssize_t)size;
}

// tmpfile() alone would ignore TMPDIR.
FILE *file_temporary(void) {
    const char *folder = environment_variable("TMPDIR");
    if (!folder || !*folder)
        return tmpfile();
    char *path = format_text("%s/vsmsim-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor >= 0 ? fdopen(descriptor, "w+b") : tmpfile();
}

uint64_t file_room_beside(FILE *file) {
    struct statvfs disk;
    bool known = fstatvfs(fileno(file), &disk) == 0 && disk.f_blocks > 0;
    return known ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

bool folder_create(const char *path, Error *error) {
    char *partial = format_text("%s/", path);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = mkdir(partial, 0777) == 0 || errno == EEXIST || fail_system(error, "%s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return ok;
}

char *path_beside(const char *referrer, const char *name) {
    const char *slash = strrchr(referrer, '/');
    if (name[0] == '/' || !slash)
        return copy_text(name);
    return format_text("%.*s%s", (int)(slash + 1 - referrer), referrer, name);
}

char *path_from_trace(const char *trace, const char *name) {
    char *portable = copy_text(name);
    for (char *c = portable; (c = strchr(c, '\\'));)
        *c = '/';
    char *path = path_beside(trace, portable);
    free(portable);
    return path;
}
