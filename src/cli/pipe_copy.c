#include "cli/pipe_copy.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static char **copies; // stb_ds: the paths of the temporary files

static bool is_pipe(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool pipe_copy_make(PlaybackOptions *trace, Error *error) {
    if (trace->lines_path || !is_pipe(trace->path))
        return true;
    FILE *pipe = strcmp(trace->path, "-") == 0 ? stdin : fopen(trace->path, "rbe");
    if (!pipe)
        return fail_input(error, "%s: %s", trace->path, strerror(errno));
    FILE *copy = tmpfile();
    char block[64 << 10];
    for (size_t length; copy && !ferror(copy) && (length = fread(block, 1, sizeof block, pipe));)
        fwrite(block, 1, length, copy);
    bool ok = (copy && fflush(copy) == 0 && !ferror(copy) && !ferror(pipe)) ||
              fail_system(error, "cannot copy %s to a temporary file: %s", trace->path, strerror(errno));
    if (pipe != stdin)
        fclose(pipe);
    if (ok) {
        arrput(copies, format_text("/proc/self/fd/%d", fileno(copy)));
        trace->lines_path = arrlast(copies);
    }
    return ok;
}
