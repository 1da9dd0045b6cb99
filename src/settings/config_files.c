#include "settings/config_files.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

// The engine's order. A file's name is the prefix, its platform if it has one, and its kind: BaseWindowsEngine.ini.
static const struct {
    const char *prefix;
    bool of_platform;
} ranks[] = {
    {"Base", false}, {"Base", true},      {"Default", false}, {"Generated", false},
    {"", true},      {"Generated", true}, {"User", false},
};
enum { RANK_COUNT = COUNT_OF(ranks), NO_RANK = RANK_COUNT };

// What the folders hold, as stb_ds arrays.
typedef struct {
    ConfigFile *of_rank[RANK_COUNT];
    size_t count;
} Found;

// Names ignore case, as on Windows, where most projects are made.
static size_t rank_of(const char *name, const char *platform) {
    const char *kind = ini_file_kind(name);
    if (strcmp(kind, "ConsoleVariables") == 0) // it has no hierarchy
        return !platform && strcasecmp(name, "ConsoleVariables.ini") == 0 ? 0 : NO_RANK;
    size_t found = NO_RANK;
    for (size_t rank = 0; *kind && rank < RANK_COUNT; rank++) {
        char *exact = format_text("%s%s%s.ini", ranks[rank].prefix, platform ? platform : "", kind);
        if (ranks[rank].of_platform == (platform != NULL) && strcasecmp(name, exact) == 0)
            found = rank;
        free(exact);
    }
    return found;
}

// A platform's files are in NAME + `inner` below the folder. Files at its top count if `has_common_files`.
static bool search(Found *found, const char *folder, const char *inner, bool has_common_files, Error *error) {
    char **names = NULL;
    bool ok = folder_list(folder, has_common_files ? 2 : 3, &names, error);
    for (size_t i = 0; i < arrlenu(names); i++) {
        const char *rest = strchr(names[i], '/');
        if (rest ? !text_starts_with(rest, inner) : !has_common_files)
            continue;
        char *platform = rest ? format_text("%.*s", (int)(rest - names[i]), names[i]) : NULL;
        size_t rank = rank_of(rest ? rest + strlen(inner) : names[i], platform);
        if (rank == NO_RANK) {
            free(platform);
            continue;
        }
        arrput(found->of_rank[rank], ((ConfigFile){path_join(folder, names[i]), .platform = platform}));
        found->count++;
    }
    texts_free(names);
    return ok;
}

static bool is_named_config(const char *folder) {
    char *real = path_resolve(folder);
    bool named = real && text_ends_with(real, "/Config");
    free(real);
    return named;
}

static bool search_project(Found *found, const char *path, Error *error) {
    char *config = folder_find(path, "Config");
    char *project = !config && is_named_config(path) ? path_join(path, "..") : copy_text(path);
    char *platforms = folder_find(project, "Platforms");
    size_t before = found->count;
    bool ok = search(found, config ? config : path, "/", true, error) &&
              (!platforms || search(found, platforms, "/Config/", false, error));
    free(project);
    free(config);
    free(platforms);
    if (ok && found->count == before)
        return fail_input(error, "%s has no config file such as DefaultEngine.ini; give --ini the file itself", path);
    return ok;
}

static bool add_folders(const char *const *paths, size_t path_count, ConfigFile **files, Error *error) {
    Found found = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < path_count; i++)
        ok = !path_is_folder(paths[i]) || search_project(&found, paths[i], error);
    for (size_t rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t i = 0; i < arrlenu(found.of_rank[rank]); i++)
            arrput(*files, found.of_rank[rank][i]);
        arrfree(found.of_rank[rank]);
    }
    return ok;
}

bool config_files_find(const char *const *paths, size_t path_count, ConfigFile **files, Error *error) {
    *files = NULL;
    bool has_folders = false;
    for (size_t i = 0; i < path_count; i++) {
        bool is_folder = path_is_folder(paths[i]);
        if (!is_folder)
            arrput(*files, ((ConfigFile){.path = copy_text(paths[i])}));
        else if (!has_folders && !add_folders(paths, path_count, files, error))
            return false;
        has_folders |= is_folder;
    }
    return true;
}

void config_files_free(ConfigFile *files) {
    for (size_t i = 0; i < arrlenu(files); i++) {
        free(files[i].path);
        free(files[i].platform);
        ini_file_free(&files[i].ini);
    }
    arrfree(files);
}

bool config_file_counts_on(const ConfigFile *file, const char *platform) {
    return !file->platform || strcasecmp(file->platform, platform) == 0;
}

bool config_file_read(ConfigFile *file, Error *error) {
    bool was_read = file->is_read;
    file->is_read = true;
    return was_read || ini_file_read(&file->ini, file->path, error);
}
