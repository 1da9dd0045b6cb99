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
    for (uint32_t corner = 0, made = 0; corner < corner_count; corner++) {
        uint32_t vertex = vertices[corner];
        Site *site = &collapser->sites[collapser->corner_sites[corner]];
        if (collapser->corner_sites[corner] == made) {
            *site = (Site){.vertex = vertex, .first_corner = NONE, .locked = locked[vertex]};
            site->position = vec3_sub(widen3(welded->positions[vertex]), collapser->origin);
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
static void add_quadrics(Collapser *collapser, uint32_t triangle) {
    const uint32_t *ids = &collapser->corner_sites[(size_t)3 * triangle];
    Site *sites[3] = {&collapser->sites[ids[0]], &collapser->sites[ids[1]], &collapser->sites[ids[2]]};
    Facet facet = facet_of(sites[0]->position, sites[1]->position, sites[2]->position);
    Quadric plane = quadric_of_plane(facet.normal, facet.origin);
    for (uint32_t i = 0; i < 3; i++) {
        Site *next = sites[(i + 1) % 3];
        quadric_add(&sites[i]->quadric, &plane);
        if (plane.weight == 0 || (sites[i]->locked && next->locked) ||
            !is_open_edge(collapser, 3 * triangle + i, ids[(i + 1) % 3]))
            continue;
        Vec3 edge = vec3_sub(next->position, sites[i]->position);
        Vec3 outward = vec3_scale(vec3_cross(edge, facet.normal), vec3_length(edge) / plane.weight);
        Quadric outline = quadric_of_plane(outward, next->position);
        quadric_add(&sites[i]->quadric, &outline);
        quadric_add(&next->quadric, &outline);
    }
}

static Box triangle_box(const Collapser *collapser, size_t triangle) {
    Box box = BOX_EMPTY;
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3 && !collapser->dead[triangle]; corner++)
        box = box_with_point(box, collapser->sites[collapser->corner_sites[corner]].position);
    return box;
}

const BoxTree *triangle_tree(Collapser *collapser) {
    if (!collapser->tree.ids) {
        Box *boxes = NEW_ARRAY(Box, collapser->patch->triangle_count);
        for (uint32_t i = 0; i < collapser->patch->triangle_count; i++)
            boxes[i] = triangle_box(collapser, i);
        collapser->tree = box_tree_create(boxes, collapser->patch->triangle_count);
        free(boxes);
    }
    return &collapser->tree;
}

// After it has moved or died.
static void note_change(Collapser *collapser, uint32_t triangle) {
    collapser->live_count -= collapser->dead[triangle];
    if (collapser->tree.ids)
        box_tree_move(&collapser->tree, triangle, triangle_box(collapser, triangle));
}

static void house_witness(Collapser *collapser, uint32_t witness, uint32_t triangle) {
    collapser->patch->witnesses[witness].triangle = triangle;
    collapser->next_witnesses[witness] = collapser->first_witnesses[triangle];
    collapser->first_witnesses[triangle] = witness;
}

Collapser collapser_begin(const WeldedMesh *welded, const bool *locked, Patch *patch, Shadow *shadow) {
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
    }
    for (uint32_t i = 0; i < count; i++)
        if (!collapser.dead[i])
            add_quadrics(&collapser, i);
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
        note_change(collapser, triangle);
    }
}

void collapse(Collapser *collapser, const Fan *fan, uint32_t target) {
    Site *to = &collapser->sites[target];
    rehouse_witnesses(collapser, fan);
    for (uint32_t i = 0; i < fan->count; i++)
        collapser->dead[fan->corners[i] / 3] = corner_at_site(collapser, fan->corners[i], target) != NONE;
    uint32_t vertices[MAX_FAN];
    for (uint32_t i = 0; i < fan->count; i++)
        vertices[i] = vertex_after_collapse(collapser, fan, fan->corners[i], target);
    for (uint32_t i = 0; i < fan->count; i++) {
        uint32_t corner = fan->corners[i];
        if (collapser->dead[corner / 3]) {
            note_change(collapser, corner / 3);
            continue;
        }
        *corner_vertex(collapser, corner) = vertices[i] == NONE ? to->vertex : vertices[i];
        collapser->corner_sites[corner] = target;
        collapser->next_corners[corner] = to->first_corner;
        to->first_corner = corner;
        note_change(collapser, corner / 3);
    }
    quadric_add(&to->quadric, &collapser->sites[fan->site].quadric);
    collapser->sites[fan->site].first_corner = NONE;
    drop_twins(collapser, target);
}
