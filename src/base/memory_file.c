#include "base/memory_file.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool memory_file_create(MemoryFile *file, const void *data, size_t size, Error *error) {
    *file = (MemoryFile){.descriptor = memfd_create("vsmsim", MFD_CLOEXEC)};
    if (file->descriptor >= 0)
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    return (*file->path && pwrite(file->descriptor, data, size, 0) == (ssize_t)size) ||
           fail_system(error, "cannot make a file in memory: %s", strerror(errno));
}

void memory_file_close(MemoryFile *file) {
    if (*file->path)
        close(file->descriptor);
    *file = (MemoryFile){0};
}

FILE *memory_file_stream(const char **path, Error *error) {
    static char **paths; // stb_ds; keeps them reachable
    MemoryFile file;
    if (!memory_file_create(&file, "", 0, error))
        return NULL;
    FILE *stream = fdopen(file.descriptor, "w");
    if (!stream) {
        error_set(error, STATUS_SYSTEM_FAILED, "cannot write a file in memory: %s", strerror(errno));
        memory_file_close(&file);
        return NULL;
    }
    arrput(paths, copy_text(file.path));
    *path = arrlast(paths);
    return stream;
}
