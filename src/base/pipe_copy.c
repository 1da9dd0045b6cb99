#include "base/pipe_copy.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static char **copies; // stb_ds: the paths of the temporary files

static bool is_pipe(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool pipe_copy_make(const char *path, const char **copy, Error *error) {
    if (*copy || !is_pipe(path))
        return true;
    FILE *pipe = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!pipe)
        return fail_input(error, "%s: %s", path, strerror(errno));
    FILE *file = file_temporary();
    char block[64 << 10];
    for (size_t length; file && !ferror(file) && (length = fread(block, 1, sizeof block, pipe));)
        fwrite(block, 1, length, file);
    bool ok = (file && fflush(file) == 0 && !ferror(file) && !ferror(pipe)) ||
              fail_system(error, "cannot copy %s to a temporary file: %s", path, strerror(errno));
    if (pipe != stdin)
        fclose(pipe);
    if (ok) {
        arrput(copies, format_text("/proc/self/fd/%d", fileno(file)));
        *copy = arrlast(copies);
    }
    return ok;
}
