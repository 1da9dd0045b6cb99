#include "base/folder.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_join(const char *folder, const char *name) {
    return format_text("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

char *folder_find(const char *parent, const char *name) {
    struct dirent **entries = NULL;
    int count = scandir(parent, &entries, NULL, alphasort);
    char *found = NULL;
    for (int i = 0; i < count; i++) {
        char *path = path_join(parent, entries[i]->d_name);
        if (!found && strcasecmp(entries[i]->d_name, name) == 0 && path_is_folder(path))
            found = path;
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    return found;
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

typedef struct {
    char *path;
    time_t modified;
    uint64_t size;
} DatedFile;

static int compare_newest_first(const void *a, const void *b) {
    time_t first = ((const DatedFile *)a)->modified, second = ((const DatedFile *)b)->modified;
    return (first < second) - (first > second);
}

void folder_trim(const char *folder, const char *part, uint64_t limit) {
    char **names = NULL;
    folder_list(folder, 1, &names, &(Error){0});
    DatedFile *files = NEW_ARRAY(DatedFile, arrlenu(names) + 1);
    for (size_t i = 0; i < arrlenu(names); i++) {
        struct stat status;
        files[i].path = path_join(folder, names[i]);
        if (strstr(names[i], part) && stat(files[i].path, &status) == 0)
            files[i] = (DatedFile){files[i].path, status.st_mtime, (uint64_t)status.st_size};
    }
    qsort(files, arrlenu(names), sizeof *files, compare_newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < arrlenu(names); i++) {
        total += files[i].size;
        if (files[i].size && total > limit)
            unlink(files[i].path);
        free(files[i].path);
    }
    free(files);
    texts_free(names);
}
