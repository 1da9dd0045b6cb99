// Gathers clusters into the groups that are simplified together. Pairs merge in rounds, first those that share many
// vertices for their size. A border that was locked is still dense, so the next level's groups close over it.
#include "assets/lod/partition.h"
#include "assets/lod/patch.h"
#include "base/memory.h"

enum { GROUP_TRIANGLES = 16 * CLUSTER_TRIANGLES, MERGE_ROUNDS = 8, SPATIAL_NEIGHBOURS = 4 };

typedef struct {
    uint32_t a, b; // a < b
    uint32_t shared;
    double score;
} Link;

typedef struct {
    uint32_t parent; // itself, or one that it was merged into
    uint32_t triangle_count;
    int merged_in_round;
    Box box;
} Member;

static void add_link(Link **links, uint32_t a, uint32_t b, uint32_t shared) {
    if (a != b)
        arrput(*links, ((Link){MIN(a, b), MAX(a, b), shared, 0}));
}

static void link_by_sites(const WeldedMesh *welded, const Draft *drafts, const uint32_t *pending, uint32_t count,
                          Link **links) {
    uint32_t *last_users = NEW_ARRAY(uint32_t, welded->mesh->vertex_count); // counted from 1
    uint32_t *shared = NEW_ARRAY(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const Draft *draft = &drafts[pending[i]];
        size_t first_link = arrlenu(*links);
        for (uint32_t k = 0; k < draft->vertex_count; k++) {
            uint32_t *last = &last_users[welded->sites[draft->vertices[k]]];
            if (*last && *last != i + 1 && shared[*last - 1]++ == 0)
                add_link(links, *last - 1, i, 0);
            *last = i + 1;
        }
        for (size_t l = first_link; l < arrlenu(*links); l++) {
            (*links)[l].shared = shared[(*links)[l].a];
            shared[(*links)[l].a] = 0;
        }
    }
    free(shared);
    free(last_users);
}

// So that pieces which touch nothing find groups too.
static void link_by_place(const Member *members, uint32_t count, Link **links) {
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, count);
    size_t root_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (members[i].parent == i)
            boxes[root_count++] = placed_box(members[i].box, i);
    partition_boxes(boxes, root_count, 1);
    for (size_t i = 0; i < root_count; i++)
        for (size_t j = i + 1; j < root_count && j <= i + SPATIAL_NEIGHBOURS; j++)
            add_link(links, boxes[i].id, boxes[j].id, 0);
    free(boxes);
}

static uint32_t root_of(const Member *members, uint32_t member) {
    while (members[member].parent != member)
        member = members[member].parent;
    return member;
}

static int by_ends(const void *first, const void *second) {
    const Link *x = first;
    const Link *y = second;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static int by_falling_score(const void *first, const void *second) {
    const Link *x = first;
    const Link *y = second;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score) : by_ends(x, y);
}

// One link for each pair of groups that could still merge, best first.
static Link *rank_links(const Member *members, Link *links) {
    Link *ranked = NULL;
    for (size_t i = 0; i < arrlenu(links); i++) {
        uint32_t a = root_of(members, links[i].a);
        uint32_t b = root_of(members, links[i].b);
        if (members[a].triangle_count + members[b].triangle_count <= GROUP_TRIANGLES)
            add_link(&ranked, a, b, links[i].shared);
    }
    arrfree(links);
    if (!ranked)
        return NULL;
    qsort(ranked, arrlenu(ranked), sizeof *ranked, by_ends);
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(ranked); i++) {
        if (count > 0 && by_ends(&ranked[count - 1], &ranked[i]) == 0)
            ranked[count - 1].shared += ranked[i].shared;
        else
            ranked[count++] = ranked[i];
        Link *link = &ranked[count - 1];
        link->score =
            (link->shared + 1) / vec3_length(box_extent(box_union(members[link->a].box, members[link->b].box)));
    }
    arrsetlen(ranked, count);
    qsort(ranked, count, sizeof *ranked, by_falling_score);
    return ranked;
}

static void merge_pairs(Member *members, const Link *links, int round) {
    for (size_t i = 0; i < arrlenu(links); i++) {
        Member *a = &members[links[i].a];
        Member *b = &members[links[i].b];
        if (a->merged_in_round == round || b->merged_in_round == round)
            continue;
        a->merged_in_round = b->merged_in_round = round;
        a->triangle_count += b->triangle_count;
        a->box = box_union(a->box, b->box);
        b->parent = links[i].a;
    }
}

static Grouping list_groups(const Member *members, const uint32_t *pending, uint32_t count) {
    Grouping grouping = {.members = NEW_ARRAY(uint32_t, count)};
    uint32_t *groups = NEW_ARRAY(uint32_t, count);
    // A root comes before those that were merged into it.
    for (uint32_t i = 0; i < count; i++)
        groups[i] = members[i].parent == i ? grouping.group_count++ : groups[members[i].parent];
    grouping.starts = NEW_ARRAY(uint32_t, grouping.group_count + 1);
    for (uint32_t i = 0; i < count; i++)
        grouping.starts[groups[i]]++;
    for (uint32_t i = 0; i < grouping.group_count; i++)
        grouping.starts[i + 1] += grouping.starts[i];
    for (uint32_t i = count; i-- > 0;)
        grouping.members[--grouping.starts[groups[i]]] = pending[i];
    free(groups);
    return grouping;
}

static bool *find_locks(const WeldedMesh *welded, const Draft *drafts, const Grouping *grouping) {
    bool *locked = NEW_ARRAY(bool, welded->mesh->vertex_count);
    uint32_t *users = NEW_ARRAY(uint32_t, welded->mesh->vertex_count); // counted from 1
    for (uint32_t group = 0; group < grouping->group_count; group++) {
        for (uint32_t i = grouping->starts[group]; i < grouping->starts[group + 1]; i++) {
            const Draft *draft = &drafts[grouping->members[i]];
            for (uint32_t k = 0; k < draft->vertex_count; k++) {
                uint32_t site = welded->sites[draft->vertices[k]];
                locked[site] |= users[site] && users[site] != group + 1;
                users[site] = group + 1;
            }
        }
    }
    free(users);
    return locked;
}

Grouping group_drafts(const WeldedMesh *welded, const Draft *drafts, const uint32_t *pending, uint32_t count) {
    Member *members = NEW_ARRAY(Member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (Member){i, drafts[pending[i]].triangle_count, -1, drafts[pending[i]].box};
    Link *links = NULL;
    link_by_sites(welded, drafts, pending, count, &links);
    for (int round = 0; round < MERGE_ROUNDS; round++) {
        link_by_place(members, count, &links);
        links = rank_links(members, links);
        merge_pairs(members, links, round);
    }
    Grouping grouping = list_groups(members, pending, count);
    grouping.locked = find_locks(welded, drafts, &grouping);
    arrfree(links);
    free(members);
    return grouping;
}

void grouping_free(Grouping *grouping) {
    free(grouping->members);
    free(grouping->starts);
    free(grouping->locked);
}
