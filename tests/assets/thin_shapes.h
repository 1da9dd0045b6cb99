// Generated meshes of thin parts, in metres, with y up.
#pragma once

#include "assets/floats.h"
#include "base/memory.h"

typedef struct {
    float *positions; // stb_ds arrays
    uint32_t *indices;
    bool two_sided;
} Soup;

static inline void soup_quad(Soup *soup, const Vec3 corners[4]) {
    static const uint32_t order[] = {0, 1, 2, 0, 2, 3};
    for (int i = 0; i < 6; i++)
        arrput(soup->indices, (uint32_t)arrlenu(soup->positions) / 3 + order[i]);
    for (int i = 0; i < 4; i++) {
        vec3 p = narrow3(corners[i]);
        memcpy(arraddnptr(soup->positions, 3), &p, sizeof p);
    }
}

static inline Vec3 step_from(Vec3 at, Vec3 u, double s, Vec3 v, double t) {
    return vec3_add(at, vec3_add(vec3_scale(u, s), vec3_scale(v, t)));
}

// `u` and `v` are half of its sides.
static inline void soup_card(Soup *soup, Vec3 at, Vec3 u, Vec3 v) {
    soup_quad(soup, (Vec3[]){step_from(at, u, -1, v, -1), step_from(at, u, 1, v, -1), step_from(at, u, 1, v, 1),
                             step_from(at, u, -1, v, 1)});
}

static inline void soup_box(Soup *soup, Vec3 at, Vec3 size) {
    Vec3 halves[] = {{size.x / 2, 0, 0}, {0, size.y / 2, 0}, {0, 0, size.z / 2}};
    for (int i = 0; i < 3; i++) {
        soup_card(soup, vec3_add(at, halves[i]), halves[(i + 1) % 3], halves[(i + 2) % 3]);
        soup_card(soup, vec3_sub(at, halves[i]), halves[(i + 2) % 3], halves[(i + 1) % 3]);
    }
}

static inline void soup_tube(Soup *soup, Vec3 from, Vec3 along, double radius, int sides, int segments) {
    Vec3 u = vec3_scale(vec3_normalize(vec3_cross(along, (Vec3){0.6, 0.1, 0.8})), radius);
    Vec3 v = vec3_cross(vec3_normalize(along), u);
    for (int quad = 0; quad < sides * segments; quad++) {
        Vec3 corners[4];
        for (int i = 0; i < 4; i++) {
            double angle = 2 * PI * ((quad + (i == 1 || i == 2)) % sides) / sides;
            int ring = quad / sides + i / 2;
            corners[i] = step_from(vec3_add(from, vec3_scale(along, 1.0 * ring / segments)), u, exact_cos(angle), v,
                                   exact_sin(angle));
        }
        soup_quad(soup, corners);
    }
}

static inline Vec3 random_in_ball(void) {
    Vec3 p;
    do {
        p.x = 2 * drand48() - 1;
        p.y = 2 * drand48() - 1;
        p.z = 2 * drand48() - 1;
    } while (vec3_length(p) > 1);
    return p;
}

static inline void make_slats(Soup *soup) {
    for (int i = -100; i < 100; i++)
        soup_box(soup, (Vec3){0, 4, i * 0.05}, (Vec3){20, 0.02, 0.02});
}

static inline void make_fence(Soup *soup) {
    for (int i = -200; i < 200; i++)
        soup_box(soup, (Vec3){i * 0.1, 2, 0}, (Vec3){0.05, 4, 0.02});
}

static inline void scatter_cards(Soup *soup, int count, double half_width) {
    soup->two_sided = true;
    for (int i = 0; i < count; i++) {
        Vec3 at = vec3_add(vec3_scale(random_in_ball(), 4), (Vec3){0, 6, 0});
        Vec3 u = vec3_scale(vec3_normalize(random_in_ball()), half_width);
        soup_card(soup, at, u, vec3_scale(vec3_normalize(vec3_cross(u, random_in_ball())), half_width));
    }
}

static inline void make_leaves(Soup *soup) {
    scatter_cards(soup, 20000, 0.04);
}

static inline void make_bush(Soup *soup) {
    scatter_cards(soup, 3000, 0.2);
}

// Round bars between two rails.
static inline void make_railing(Soup *soup) {
    for (int i = -100; i < 100; i++)
        soup_tube(soup, (Vec3){i * 0.15, 0, 0}, (Vec3){0, 3, 0}, 0.015, 12, 3);
    for (int i = 0; i < 2; i++)
        soup_tube(soup, (Vec3){-15, 0.2 + 2.8 * i, 0}, (Vec3){30, 0, 0}, 0.03, 12, 30);
}

// Blades that bend and taper.
static inline void make_grass(Soup *soup) {
    soup->two_sided = true;
    for (int blade = 0; blade < 5000; blade++) {
        Vec3 root = vec3_scale(random_in_ball(), 6);
        Vec3 lean = random_in_ball();
        Vec3 across = vec3_normalize((Vec3){lean.z, 0, -lean.x});
        root.y = lean.y = 0;
        for (int segment = 0; segment < 3; segment++) {
            Vec3 corners[4];
            for (int i = 0; i < 4; i++) {
                double height = (segment + (i > 1)) / 3.0;
                corners[i] = step_from(vec3_add(root, (Vec3){0, 0.8 * height, 0}), lean, 0.4 * height * height, across,
                                       (i % 3 ? 0.012 : -0.012) * (1.1 - height));
            }
            soup_quad(soup, corners);
        }
    }
}

// One connected sheet, with holes whose closing would add shadow.
static inline void make_lattice(Soup *soup) {
    soup->two_sided = true;
    for (int row = 0; row < 101; row++) {
        for (int column = 0; column < 101; column++) {
            Vec3 corners[4];
            for (int i = 0; i < 4; i++) {
                int x = column + (i % 3 != 0);
                int z = row + i / 2;
                corners[i] = (Vec3){(x - x % 2) * 0.1 + x % 2 * 0.04 - 5, 4, (z - z % 2) * 0.1 + z % 2 * 0.04 - 5};
            }
            if (row % 2 == 0 || column % 2 == 0)
                soup_quad(soup, corners);
        }
    }
}

// A bare crown.
static inline void make_twigs(Soup *soup) {
    for (int i = 0; i < 1500; i++) {
        Vec3 at = vec3_add(vec3_scale(random_in_ball(), 4), (Vec3){0, 6, 0});
        soup_tube(soup, at, vec3_normalize(random_in_ball()), 0.01, 5, 1);
    }
}

// Beams over a floor, which hides them from every direction.
static inline void make_pergola(Soup *soup) {
    for (int i = -50; i < 50; i++)
        soup_box(soup, (Vec3){0, 3, i * 0.12}, (Vec3){12, 0.03, 0.04});
    soup_box(soup, (Vec3){0, -0.5, 0}, (Vec3){60, 1, 60});
}

// A pane, and bars on it.
static inline void make_glazing(Soup *soup) {
    soup_box(soup, (Vec3){0, 2.98, 0}, (Vec3){12, 0.01, 12});
    for (int i = -50; i < 50; i++)
        soup_box(soup, (Vec3){0, 3, i * 0.12}, (Vec3){12, 0.03, 0.04});
}

static inline Mesh *thin_mesh(void (*make)(Soup *)) {
    Soup soup = {0};
    Error error;
    srand48(1);
    make(&soup);
    Mesh *mesh = mesh_from_arrays(soup.positions, arrlenu(soup.positions) / 3, soup.indices, arrlenu(soup.indices) / 3,
                                  soup.two_sided, &error);
    arrfree(soup.positions);
    arrfree(soup.indices);
    return mesh;
}
