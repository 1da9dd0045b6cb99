#include "vsm/map_set.h"

#include "base/memory.h"
#include "vsm/map_space.h"

#include <string.h>

void map_list_start_frame(MapList *list) {
    list->earlier_generations = list->generations;
    arrsetlen(list->moves, arrlenu(list->maps));
    for (size_t i = 0; i < arrlenu(list->moves); i++)
        list->moves[i] = NONE;
    arrclear(list->maps);
    arrclear(list->owners);
    arrclear(list->cached);
    arrclear(list->table_clears);
    arrclear(list->table_moves);
}

void map_list_free(MapList *list) {
    ranges_free(&list->tables);
    arrfree(list->maps);
    arrfree(list->owners);
    arrfree(list->moves);
    arrfree(list->cached);
    arrfree(list->table_clears);
    arrfree(list->table_moves);
}

static uint32_t words_of_map(MapShape shape) {
    return (words_before_mip(shape.mip_end) - words_before_mip(shape.first_mip)) / 2 * shape.storage_halves;
}

// For the map that is about to be appended.
static void add_jobs(MapList *list, uint32_t kind, uint32_t first, uint32_t count) {
    TableJob **jobs = kind == TABLE_JOB_ZERO ? &list->table_clears : &list->table_moves;
    for (uint32_t done = 0; done < count; done += TABLE_JOB_WORDS)
        arrput(*jobs,
               ((TableJob){kind, first + done, MIN(count - done, TABLE_JOB_WORDS), (uint32_t)arrlenu(list->maps)}));
}

bool map_set_reshape(MapSet *set, MapList *list, MapShape shape) {
    if (memcmp(&set->shape, &shape, sizeof shape) == 0)
        return false;
    bool had_moved = set->poses && set->poses->had_moved;
    map_set_release(set, list);
    set->shape = shape;
    set->storage = ranges_take(&list->tables, (uint64_t)shape.count * words_of_map(shape));
    set->maps = NEW_ARRAY(Map, shape.count);
    set->generations = NEW_ARRAY(uint64_t, shape.count);
    set->poses = NEW_ARRAY(MapPose, shape.count);
    for (uint32_t i = 0; i < shape.count; i++)
        set->poses[i].had_moved = had_moved;
    return true;
}

void map_set_release(MapSet *set, MapList *list) {
    ranges_give_back(&list->tables, set->storage);
    free(set->maps);
    free(set->generations);
    free(set->poses);
    *set = (MapSet){0};
}

// Only the page tables need it: the passes empty the request bits, pyramids and masks in every frame.
static void forget_pages(MapList *list, const Map *map, uint32_t kind) {
    for (uint32_t mip = map->first_mip; mip < map->mip_end; mip++)
        add_jobs(list, kind, table_of_mip(map->storage, map->storage_halves, mip), table_words(mip));
}

void map_set_emit(MapSet *set, MapList *list, uint32_t index, Map map, PageFate fate, MapOwner owner) {
    uint32_t listed = (uint32_t)arrlenu(list->maps);
    uint32_t first_word = (uint32_t)set->storage.first + index * words_of_map(set->shape);
    map.first_mip = set->shape.first_mip;
    map.storage_halves = set->shape.storage_halves;
    // Where mip 0 would start.
    map.storage = first_word - table_of_mip(0, map.storage_halves, map.first_mip);
    map.previous_window = set->maps[index].window;

    if (fate == PAGES_NONE) {
        add_jobs(list, TABLE_JOB_ZERO, first_word, words_of_map(set->shape));
    } else if (fate == PAGES_DROPPED) {
        forget_pages(list, &map, TABLE_JOB_ZERO);
    } else if (fate == PAGES_DROPPED_AS_GUIDE) {
        forget_pages(list, &map, TABLE_JOB_SAVE);
        map_link_previous(&map, &set->maps[index]);
    } else {
        if (map.window.x != map.previous_window.x || map.window.y != map.previous_window.y)
            forget_pages(list, &map, TABLE_JOB_PAN);
        list->moves[set->first_map + index] = listed;
        if (!(map.flags & MAP_DISTANT))
            arrput(list->cached, listed);
    }
    if (fate != PAGES_KEPT)
        set->generations[index] = ++list->generations;
    owner.generation = set->generations[index];
    set->maps[index] = map;
    arrput(list->maps, map);
    arrput(list->owners, owner);
    if (index + 1 == set->shape.count)
        set->first_map = listed - index;
}
