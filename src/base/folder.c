#include "base/folder.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_join(const char *folder, const char *name) {
    return format_text("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(const char *folder, int depth, char ***names, Error *error) {
    *names = NULL;
    char *roots[] = {path_join(folder, "."), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, NULL);
    bool ok = walk || fail_input(error, "cannot read %s: %s", folder, strerror(errno));
    for (FTSENT *entry = NULL; ok && (entry = fts_read(walk));) {
        bool hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
        if (hidden || (entry->fts_info == FTS_D && entry->fts_level == depth))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            arrput(*names, copy_text(entry->fts_path + strlen(roots[0]) + 1));
        else if (entry->fts_errno)
            ok = fail_input(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    if (walk)
        fts_close(walk);
    free(roots[0]);
    if (!ok) {
        texts_free(*names);
        *names = NULL;
    } else if (*names) {
        qsort(*names, arrlenu(*names), sizeof **names, compare_names);
    }
    return ok;
}
