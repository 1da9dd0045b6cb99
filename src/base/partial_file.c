#include "base/partial_file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Writers that finish leave gaps in the numbers. Listing the folder instead would be quadratic in its files.
enum { WIDEST_GAP = 16 };

static char *partial_name(const char *path, unsigned number) {
    return number == 1 ? format_text("%s.partial", path) : format_text("%s.partial.%u", path, number);
}

// Unlike flock(), cluster file systems pass this kind of lock between machines.
static bool lock(int descriptor) {
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

bool partial_is_at(int descriptor, const char *partial_path) {
    struct stat own, named;
    return fstat(descriptor, &own) == 0 && lstat(partial_path, &named) == 0 && own.st_dev == named.st_dev &&
           own.st_ino == named.st_ino;
}

int partial_create(const char *path, char **partial_path) {
    for (unsigned number = 1;; number++) {
        *partial_path = partial_name(path, number);
        int descriptor = open(*partial_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != EEXIST)
            return -1;
        if (descriptor >= 0) {
            // Until it is locked, another writer may take it for left over. Without any locks, nobody does.
            if ((lock(descriptor) || errno != EAGAIN) && partial_is_at(descriptor, *partial_path))
                return descriptor;
            close(descriptor);
        }
        free(*partial_path);
    }
}

static void remove_unless_locked(const char *partial_path) {
    int descriptor = open(partial_path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (lock(descriptor) && partial_is_at(descriptor, partial_path))
        unlink(partial_path);
    close(descriptor);
}

void partial_remove_left_over(const char *path, bool (*spare)(const char *partial_path)) {
    for (unsigned number = 1, last_found = 1; number <= last_found + WIDEST_GAP; number++) {
        char *name = partial_name(path, number);
        struct stat status;
        if (lstat(name, &status) == 0) {
            last_found = number;
            if (S_ISREG(status.st_mode) && !spare(name))
                remove_unless_locked(name);
        }
        free(name);
    }
}
