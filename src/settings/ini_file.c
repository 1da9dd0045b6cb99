#include "settings/ini_file.h"

#include "base/line_reader.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "settings/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_LINE_BYTES = 16 << 20, MAX_NAME_BYTES = 256, MAX_ENTRIES = 10000 };

const char *ini_file_kind(const char *path) {
    static const char *const kinds[] = {"Engine", "Scalability", "DeviceProfiles", "GameUserSettings",
                                        "ConsoleVariables"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char ending[32];
        snprintf(ending, sizeof ending, "%s.ini", kinds[i]);
        if (text_ends_with(path, ending))
            return kinds[i];
    }
    return "";
}

static void free_entry(IniEntry *entry) {
    free(entry->section);
    free(entry->name);
    free(entry->value);
    free(entry->source);
}

void ini_files_free(IniFiles *files) {
    for (size_t i = 0; i < arrlenu(files->entries); i++)
        free_entry(&files->entries[i]);
    arrfree(files->entries);
    texts_free(files->profiles);
}

// Takes off blanks, quotes and a trailing comment.
static char *bare_value(char *text) {
    text = text_trim(text);
    char *closing_quote = text[0] == '"' ? strchr(text + 1, '"') : NULL;
    if (closing_quote) {
        *closing_quote = '\0';
        return text_trim(text + 1);
    }
    *strchrnul(text, ';') = '\0';
    // The other two may be part of a path, so they need a blank before them.
    for (char *c = text; *c; c++)
        if (isblank((unsigned char)c[0]) && (c[1] == '#' || text_starts_with(c + 1, "//")))
            c[1] = '\0';
    return text_trim(text);
}

// Splits "name=value", or the console's "name value".
static void split(char *text, IniEntry *entry) {
    size_t name_length = strcspn(text, "= \t");
    char *value = text + name_length + strspn(text + name_length, " \t");
    value += *value == '=';
    text[name_length] = '\0';
    entry->name = text;
    entry->value = bare_value(value);
}

// Whether a line with this prefix takes an earlier entry away, or for '+' finds itself already there.
static bool matches(char prefix, const IniEntry *line, const IniEntry *earlier) {
    if (line->file != earlier->file || line->in_cvars != earlier->in_cvars ||
        strcasecmp(line->section, earlier->section) != 0)
        return false;
    bool same_name = strcasecmp(line->name, earlier->name) == 0;
    return prefix == '!' ? line->in_cvars || same_name : same_name && strcasecmp(line->value, earlier->value) == 0;
}

static void apply(IniFiles *files, char prefix, const IniEntry *line) {
    for (size_t i = arrlenu(files->entries); prefix && prefix != '.' && i-- > 0;) {
        if (!matches(prefix, line, &files->entries[i]))
            continue;
        if (prefix == '+')
            return;
        free_entry(&files->entries[i]);
        arrdel(files->entries, i);
    }
    if (prefix != '-' && prefix != '!')
        arrput(files->entries, ((IniEntry){copy_text(line->section), copy_text(line->name), copy_text(line->value),
                                           copy_text(line->source), line->file, line->in_cvars}));
}

// `entry` arrives with its place filled in.
static void read_assignment(IniFiles *files, char *text, IniEntry entry) {
    char prefix = '\0';
    if (text[0] && strchr("+-.!", text[0]))
        prefix = *text++;
    split(text_trim(text), &entry);
    entry.in_cvars = strcasecmp(entry.name, "CVars") == 0;
    if (entry.in_cvars)
        split(entry.value, &entry);
    bool structural = strcasecmp(entry.name, INI_BASE_PROFILE) == 0 || (entry.in_cvars && prefix == '!');
    if (!structural && !setting_name_concerns_us(entry.name))
        return;
    if (structural || setting_name_find(entry.name).kind != NAME_UNKNOWN)
        apply(files, prefix, &entry);
    else if (prefix != '-' && prefix != '!')
        setting_name_warn(entry.name, entry.source);
}

static void read_section(IniFiles *files, char *text, char section[MAX_NAME_BYTES]) {
    *strchrnul(text, ']') = '\0';
    snprintf(section, MAX_NAME_BYTES, "%s", text_trim(text + 1));
    if (text_ends_with(section, INI_PROFILE_SUFFIX))
        arrput(files->profiles, format_text("%.*s", (int)(strlen(section) - strlen(INI_PROFILE_SUFFIX)), section));
}

bool ini_files_read(IniFiles *files, const char *path, Error *error) {
    LineReader *reader = line_reader_open(path, MAX_LINE_BYTES, error);
    if (!reader)
        return false;
    output_protect(path);
    char section[MAX_NAME_BYTES] = "";
    IniEntry place = {.section = section, .file = ini_file_kind(path)};
    Line line;
    LineStatus status = LINE_READ;
    while (status == LINE_READ && (status = line_reader_next(reader, &line, error)) == LINE_READ) {
        place.source = format_text("%s:%" PRIu64, line_reader_name(reader), line.number);
        bool within_limits = true;
        for (char *rest = line.text; rest && within_limits;) {
            char *text = text_trim(strsep(&rest, "\r")); // a lone CR ends a line too
            if (text[0] == '[')
                read_section(files, text, section);
            else if (text[0] != ';')
                read_assignment(files, text, place);
            within_limits = arrlenu(files->entries) <= MAX_ENTRIES && arrlenu(files->profiles) <= MAX_ENTRIES;
        }
        if (!within_limits) {
            error_set(error, STATUS_BAD_INPUT, "%s: more than %d shadow settings or device profiles", place.source,
                      MAX_ENTRIES);
            status = LINE_FAILED;
        }
        free(place.source);
    }
    line_reader_close(reader);
    return status == LINE_END;
}
