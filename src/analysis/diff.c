#include "analysis/diff.h"

#include "analysis/diff_files.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/run_list.h"

#include <errno.h>
#include <string.h>

static FileDiff *add_file(Diff *diff, const char *name) {
    arrput(diff->files, ((FileDiff){.name = copy_text(name)}));
    return &arrlast(diff->files);
}

static size_t length_without_zst(const char *name) {
    return strlen(name) - (text_ends_with(name, ".zst") ? strlen(".zst") : 0);
}

// The same name, or else the same name with or without .zst.
static const char *counterpart(char *const *names, const char *name) {
    size_t length = length_without_zst(name);
    const char *found = NULL;
    for (size_t i = 0; i < arrlenu(names); i++)
        if (strncmp(names[i], name, length) == 0 && length_without_zst(names[i]) == length &&
            (!found || strcmp(names[i], name) == 0))
            found = names[i];
    return found;
}

// A file that cannot be read fails alone, so that the reports still cover the others.
static void diff_in_folders(FileDiff *file, const char *const folders[SIDE_COUNT], const char *name_in_b,
                            const DiffRules *rules) {
    char *paths[SIDE_COUNT] = {path_join(folders[SIDE_A], file->name), path_join(folders[SIDE_B], name_in_b)};
    Error error;
    if (!diff_files(file, (const char *const *)paths, rules, &error))
        arrput(file->problems, copy_text(error.message));
    free(paths[SIDE_A]);
    free(paths[SIDE_B]);
}

static void pair_up(Diff *diff, const char *const folders[SIDE_COUNT], char **const names[SIDE_COUNT],
                    const DiffRules *rules) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < arrlenu(names[side]); i++) {
            const char *other = counterpart(names[!side], names[side][i]);
            if (other && side == SIDE_B)
                continue;
            FileDiff *file = add_file(diff, names[side][i]);
            if (other)
                diff_in_folders(file, folders, other, rules);
            else
                arrput(file->problems, format_text("the file is missing from %s", folders[!side]));
        }
    }
}

static bool diff_folders(Diff *diff, const char *const folders[SIDE_COUNT], const DiffRules *rules, Error *error) {
    char **names[SIDE_COUNT] = {0};
    bool ok = stats_files_in(folders[SIDE_A], &names[SIDE_A], error) &&
              stats_files_in(folders[SIDE_B], &names[SIDE_B], error);
    if (ok)
        pair_up(diff, folders, names, rules);
    texts_free(names[SIDE_A]);
    texts_free(names[SIDE_B]);
    return ok && (diff->files || fail_input(error, "neither %s nor %s holds a stats file", folders[0], folders[1]));
}

bool diff_paths(Diff *diff, const char *const paths[SIDE_COUNT], const DiffRules *rules, Error *error) {
    *diff = (Diff){.of_folders = path_is_folder(paths[SIDE_A]), .passed = true};
    for (int side = 0; side < SIDE_COUNT; side++)
        if (strcmp(paths[side], "-") != 0 && !path_exists(paths[side]))
            return fail_input(error, "%s: %s", paths[side], strerror(errno));
    if (diff->of_folders != path_is_folder(paths[SIDE_B]))
        return fail_input(error, "%s is a folder, but %s is not one", paths[!diff->of_folders],
                          paths[diff->of_folders]);
    if (strcmp(paths[SIDE_A], "-") == 0 && strcmp(paths[SIDE_B], "-") == 0)
        return fail_input(error, "only one side can be standard input");
    if (!(diff->of_folders ? diff_folders(diff, paths, rules, error)
                           : diff_files(add_file(diff, paths[SIDE_B]), paths, rules, error)))
        return false;
    for (size_t i = 0; i < arrlenu(diff->files); i++)
        diff->passed &= diff->files[i].passed;
    return true;
}

void diff_free(Diff *diff) {
    for (size_t i = 0; i < arrlenu(diff->files); i++) {
        free(diff->files[i].name);
        arrfree(diff->files[i].checks);
        texts_free(diff->files[i].problems);
        texts_free(diff->files[i].notes);
        blame_changes_free(diff->files[i].blame);
        arrfree(diff->files[i].agreements);
        texts_free(diff->files[i].captured_headings);
    }
    arrfree(diff->files);
}

bool file_diff_is_equal(const FileDiff *file) {
    return file->any.frames == 0 && !file->problems;
}

double percent_change(double before, double after) {
    return after == before ? 0 : (after - before) * 100 / before;
}
