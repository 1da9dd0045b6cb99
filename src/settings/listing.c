#include "settings/listing.h"

#include "base/memory.h"
#include "settings/names.h"

#include <strings.h>

static ListedSetting list_one(const SettingEntry *entry, const Assignment *flat) {
    SettingName name = setting_name_find(entry->name);
    ListedSetting listed = {*entry, .simulated = name.kind != NAME_UNSIMULATED};
    listed.help = name.kind == NAME_SETTING ? setting_table[name.id].help : "";
    for (size_t i = arrlenu(flat); i-- > 0;)
        if (strcasecmp(flat[i].name, entry->name) == 0)
            arrput(listed.assigned, &flat[i]);
    return listed;
}

ListedSetting *setting_list_make(const Settings *settings, const Assignment *flat) {
    ListedSetting *list = NULL;
    SettingEntry entry;
    for (size_t i = 0; settings_entry(settings, i, &entry); i++)
        arrput(list, list_one(&entry, flat));
    for (size_t i = 0; i < arrlenu(flat); i++) {
        entry = assignment_entry(&flat[i]);
        ListedSetting listed = list_one(&entry, flat);
        if (!listed.simulated && listed.assigned && listed.assigned[0] == &flat[i])
            arrput(list, listed);
        else
            arrfree(listed.assigned);
    }
    return list;
}

void setting_list_free(ListedSetting *list) {
    for (size_t i = 0; i < arrlenu(list); i++)
        arrfree(list[i].assigned);
    arrfree(list);
}
