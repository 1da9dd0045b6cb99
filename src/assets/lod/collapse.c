#include "assets/lod/collapse.h"

#include "assets/floats.h"
#include "base/memory.h"

static uint32_t *corner_vertex(const Collapser *collapser, uint32_t corner) {
    return &collapser->patch->triangles[corner / 3].vertices[corner % 3];
}

static void make_sites(Collapser *collapser, const bool *locked) {
    const WeldedMesh *welded = collapser->welded;
    uint32_t corner_count = 3 * collapser->patch->triangle_count;
    uint32_t *vertices = NEW_ARRAY(uint32_t, corner_count);
    for (uint32_t corner = 0; corner < corner_count; corner++)
        vertices[corner] = welded->sites[*corner_vertex(collapser, corner)];
    collapser->origin = widen3(welded->positions[vertices[0]]);
    collapser->site_count = number_corners(vertices, corner_count, collapser->corner_sites);
    collapser->sites = NEW_ARRAY(Site, collapser->site_count);
    collapser->quadrics = NEW_ARRAY(Quadric, collapser->site_count);
    for (uint32_t corner = 0, made = 0; corner < corner_count; corner++) {
        uint32_t vertex = vertices[corner];
        Site *site = &collapser->sites[collapser->corner_sites[corner]];
        if (collapser->corner_sites[corner] == made) {
            *site = (Site){welded->positions[vertex], vertex, .first_corner = NONE, .locked = locked[vertex]};
            made++;
        }
        collapser->next_corners[corner] = site->first_corner;
        site->first_corner = corner;
    }
    free(vertices);
}

uint32_t corner_at_site(const Collapser *collapser, uint32_t corner, uint32_t site) {
    uint32_t first = corner - corner % 3;
    for (uint32_t other = first; other < first + 3; other++)
        if (collapser->corner_sites[other] == site)
            return other;
    return NONE;
}

static bool is_open_edge(const Collapser *collapser, uint32_t corner, uint32_t far_site) {
    uint32_t other = collapser->sites[collapser->corner_sites[corner]].first_corner;
    for (; other != NONE; other = collapser->next_corners[other])
        if (other != corner && !collapser->dead[other / 3] && corner_at_site(collapser, other, far_site) != NONE)
            return false;
    return true;
}

// An open edge adds a plane that stands on it, to keep the outline. A group's own border is not the mesh's outline.
static void add_outline(Collapser *collapser, uint32_t corner) {
    uint32_t from = collapser->corner_sites[corner];
    uint32_t to = collapser->corner_sites[corner_after(corner, 1)];
    if ((collapser->sites[from].locked && collapser->sites[to].locked) || !is_open_edge(collapser, corner, to))
        return;
    Vec3 normal = triangle_normal(collapser->welded, &collapser->patch->triangles[corner / 3]);
    if (vec3_dot(normal, normal) == 0)
        return;
    Vec3 edge = vec3_sub(site_offset(collapser, to), site_offset(collapser, from));
    Vec3 outward = vec3_scale(vec3_cross(edge, normal), vec3_length(edge) / vec3_length(normal));
    Quadric outline = quadric_of_plane(outward, site_offset(collapser, to));
    quadric_add(&collapser->quadrics[from], &outline);
    quadric_add(&collapser->quadrics[to], &outline);
}

static void add_quadrics(Collapser *collapser) {
    // 0 where each edge from a site runs both ways, which spares the search for open ones.
    uint64_t *balances = NEW_ARRAY(uint64_t, collapser->site_count);
    for (size_t triangle = 0; triangle < collapser->patch->triangle_count; triangle++) {
        if (collapser->dead[triangle])
            continue;
        const uint32_t *ids = &collapser->corner_sites[3 * triangle];
        Quadric plane = quadric_of_plane(triangle_normal(collapser->welded, &collapser->patch->triangles[triangle]),
                                         site_offset(collapser, ids[0]));
        uint64_t keys[] = {scrambled(ids[0]), scrambled(ids[1]), scrambled(ids[2])};
        balances[ids[0]] += keys[1] - keys[2];
        balances[ids[1]] += keys[2] - keys[0];
        balances[ids[2]] += keys[0] - keys[1];
        for (int i = 0; i < 3; i++)
            quadric_add(&collapser->quadrics[ids[i]], &plane);
    }
    for (uint32_t corner = 0; corner < 3 * collapser->patch->triangle_count; corner++)
        if (balances[collapser->corner_sites[corner]] && !collapser->dead[corner / 3])
            add_outline(collapser, corner);
    free(balances);
}

const BoxTree *triangle_tree(Collapser *collapser) {
    if (!collapser->tree.ids) {
        PlacedBox *boxes = NEW_ARRAY(PlacedBox, collapser->live_count);
        for (uint32_t i = 0, count = 0; i < collapser->patch->triangle_count; i++)
            if (!collapser->dead[i])
                boxes[count++] = triangle_box(collapser->welded, collapser->patch, i);
        collapser->tree = box_tree_create(boxes, collapser->live_count, collapser->patch->triangle_count);
        free(boxes);
    }
    return &collapser->tree;
}

// After it has moved or died.
static void mark_changed(Collapser *collapser, uint32_t triangle) {
    collapser->live_count -= collapser->dead[triangle];
    if (collapser->tree.ids && collapser->dead[triangle])
        box_tree_remove(&collapser->tree, triangle);
    else if (collapser->tree.ids)
        box_tree_move(&collapser->tree, triangle_box(collapser->welded, collapser->patch, triangle));
}

static void house_witness(Collapser *collapser, uint32_t witness, uint32_t triangle) {
    collapser->patch->witnesses[witness].triangle = triangle;
    collapser->next_witnesses[witness] = collapser->first_witnesses[triangle];
    collapser->first_witnesses[triangle] = witness;
}

Collapser collapser_begin(const WeldedMesh *welded, const bool *locked, Patch *patch, PatchShadow *shadow) {
    size_t count = patch->triangle_count;
    Collapser collapser = {
        .welded = welded,
        .patch = patch,
        .corner_sites = NEW_ARRAY(uint32_t, 3 * count),
        .next_corners = NEW_ARRAY(uint32_t, 3 * count),
        .dead = NEW_ARRAY(bool, count),
        .first_witnesses = NEW_ARRAY(uint32_t, count),
        .next_witnesses = NEW_ARRAY(uint32_t, patch->witness_count),
        .new_homes = NEW_ARRAY(uint32_t, patch->witness_count),
        .shadow = shadow,
        .worst = patch->error * patch->error,
    };
    make_sites(&collapser, locked);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *ids = &collapser.corner_sites[3 * i];
        collapser.dead[i] = ids[0] == ids[1] || ids[1] == ids[2] || ids[2] == ids[0];
        collapser.live_count += !collapser.dead[i];
        collapser.first_witnesses[i] = NONE;
        collapser.two_sided |= welded->mesh->materials[patch->triangles[i].material].two_sided;
    }
    add_quadrics(&collapser);
    for (uint32_t i = 0; i < patch->witness_count; i++)
        house_witness(&collapser, i, patch->witnesses[i].triangle);
    return collapser;
}

void collapser_finish(Collapser *collapser) {
    Patch *patch = collapser->patch;
    uint32_t *places = NEW_ARRAY(uint32_t, patch->triangle_count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        places[i] = kept;
        if (!collapser->dead[i])
            patch->triangles[kept++] = patch->triangles[i];
    }
    patch->triangle_count = kept;
    for (uint32_t i = 0; i < patch->witness_count; i++)
        patch->witnesses[i].triangle = places[patch->witnesses[i].triangle];
    free(places);
    free(collapser->sites);
    free(collapser->quadrics);
    free(collapser->corner_sites);
    free(collapser->next_corners);
    free(collapser->dead);
    box_tree_free(&collapser->tree);
    free(collapser->first_witnesses);
    free(collapser->next_witnesses);
    free(collapser->new_homes);
}

bool gather_fan(Collapser *collapser, uint32_t site, Fan *fan) {
    fan->site = site;
    fan->count = 0;
    for (uint32_t *link = &collapser->sites[site].first_corner; *link != NONE;) {
        if (collapser->dead[*link / 3]) {
            *link = collapser->next_corners[*link];
            continue;
        }
        if (fan->count == MAX_FAN)
            return false;
        fan->seconds[fan->count] = collapser->corner_sites[corner_after(*link, 1)];
        fan->thirds[fan->count] = collapser->corner_sites[corner_after(*link, 2)];
        fan->corners[fan->count++] = *link;
        link = &collapser->next_corners[*link];
    }
    return true;
}

uint32_t vertex_after_collapse(const Collapser *collapser, const Fan *fan, uint32_t corner, uint32_t target) {
    const Triangle *triangles = collapser->patch->triangles;
    uint32_t material = triangles[corner / 3].material;
    if (!collapser->welded->mesh->materials[material].mask_bits)
        return collapser->sites[target].vertex;
    for (uint32_t i = 0; i < fan->count; i++) {
        uint32_t other = fan->corners[i];
        uint32_t far = corner_at_site(collapser, other, target);
        if (far != NONE && triangles[other / 3].material == material &&
            *corner_vertex(collapser, other) == *corner_vertex(collapser, corner))
            return *corner_vertex(collapser, far);
    }
    return NONE;
}

static void rehouse_witnesses(Collapser *collapser, const Fan *fan) {
    uint32_t lists[MAX_FAN];
    for (uint32_t i = 0; i < fan->count; i++) {
        lists[i] = collapser->first_witnesses[fan->corners[i] / 3];
        collapser->first_witnesses[fan->corners[i] / 3] = NONE;
    }
    for (uint32_t i = 0; i < fan->count; i++) {
        for (uint32_t witness = lists[i]; witness != NONE;) {
            uint32_t next = collapser->next_witnesses[witness];
            house_witness(collapser, witness, collapser->new_homes[witness]);
            witness = next;
        }
    }
}

static bool is_twin(const Collapser *collapser, uint32_t corner, uint32_t other) {
    const Triangle *triangles = collapser->patch->triangles;
    return triangles[corner / 3].material == triangles[other / 3].material &&
           corner_at_site(collapser, other, collapser->corner_sites[corner_after(corner, 1)]) != NONE &&
           corner_at_site(collapser, other, collapser->corner_sites[corner_after(corner, 2)]) != NONE;
}

// A thin slab flattens into triangles back to back. If they are solid and two-sided, one is enough.
static void drop_twins(Collapser *collapser, uint32_t site) {
    Fan fan;
    gather_fan(collapser, site, &fan);
    for (uint32_t i = 0; i < fan.count; i++) {
        uint32_t triangle = fan.corners[i] / 3;
        const Material *material = &collapser->welded->mesh->materials[collapser->patch->triangles[triangle].material];
        uint32_t twin = material->two_sided && !material->mask_bits ? i + 1 : fan.count;
        while (twin < fan.count && !is_twin(collapser, fan.corners[i], fan.corners[twin]))
            twin++;
        if (twin == fan.count)
            continue;
        for (uint32_t witness = collapser->first_witnesses[triangle]; witness != NONE;) {
            uint32_t next = collapser->next_witnesses[witness];
            house_witness(collapser, witness, fan.corners[twin] / 3);
            witness = next;
        }
        if (collapser->shadow)
            shadow_remove(collapser->shadow, &collapser->patch->triangles[triangle]);
        collapser->dead[triangle] = true;
        mark_changed(collapser, triangle);
    }
}

void collapse(Collapser *collapser, const Fan *fan, uint32_t target) {
    Site *to = &collapser->sites[target];
    rehouse_witnesses(collapser, fan);
    for (uint32_t i = 0; i < fan->count; i++)
        collapser->dead[fan->corners[i] / 3] = fan_touches(fan, i, target);
    uint32_t vertices[MAX_FAN];
    for (uint32_t i = 0; i < fan->count; i++)
        vertices[i] = vertex_after_collapse(collapser, fan, fan->corners[i], target);
    for (uint32_t i = 0; i < fan->count; i++) {
        uint32_t corner = fan->corners[i];
        if (collapser->dead[corner / 3]) {
            mark_changed(collapser, corner / 3);
            continue;
        }
        *corner_vertex(collapser, corner) = vertices[i] == NONE ? to->vertex : vertices[i];
        collapser->corner_sites[corner] = target;
        collapser->next_corners[corner] = to->first_corner;
        to->first_corner = corner;
        mark_changed(collapser, corner / 3);
    }
    quadric_add(&collapser->quadrics[target], &collapser->quadrics[fan->site]);
    collapser->sites[fan->site].first_corner = NONE;
    if (collapser->two_sided)
        drop_twins(collapser, target);
}
