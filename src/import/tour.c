#include "import/tour.h"

#include "base/memory.h"

// In metres.
#define ELBOW_ROOM 1.0   // a walker keeps this far from walls where there is room
#define GOAL_DETOUR 20.0 // with less, goals nearby win over remoter ones more often

#define WALL_COST 3.0    // of a metre along a wall, besides its length
#define VISITED_COST 1.0 // likewise of a metre in one's own footsteps

typedef struct {
    float cost;
    uint32_t cell;
} Candidate;

// Dijkstra's algorithm.
typedef struct {
    const Floor *floor;
    float *costs;
    float limit;             // cells that cost more are left alone
    const float *remoteness; // if given, a step costs more than its length near walls and on visited floor
    uint32_t *came_from;     // optional
    Candidate *heap;
} Search;

static void offer(Search *search, uint32_t cell, float cost, uint32_t from) {
    if (cost >= search->costs[cell] || cost > search->limit)
        return;
    search->costs[cell] = cost;
    if (search->came_from)
        search->came_from[cell] = from;
    size_t place = arraddnindex(search->heap, 1);
    for (; place > 0 && search->heap[(place - 1) / 2].cost > cost; place = (place - 1) / 2)
        search->heap[place] = search->heap[(place - 1) / 2];
    search->heap[place] = (Candidate){cost, cell};
}

static Candidate take_cheapest(Candidate *heap) {
    Candidate cheapest = heap[0], last = arrpop(heap);
    size_t place = 0, count = arrlenu(heap);
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost >= last.cost)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return cheapest;
}

// From 0 at a wall to 1.
static double openness(const Floor *floor, uint32_t cell) {
    return MIN(1, floor->cells[cell].clearance / ELBOW_ROOM);
}

static double cost_of_a_metre(const Search *search, uint32_t cell) {
    if (!search->remoteness)
        return 1;
    return 1 + WALL_COST * (1 - openness(search->floor, cell)) +
           VISITED_COST * MAX(0, 1 - search->remoteness[cell] / TOUR_REACH);
}

static void spread(Search *search, const uint32_t *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        offer(search, starts[i], 0, NO_CELL);
    while (arrlenu(search->heap) > 0) {
        Candidate here = take_cheapest(search->heap);
        if (here.cost > search->costs[here.cell])
            continue;
        double straight = search->floor->cell_width * cost_of_a_metre(search, here.cell);
        for (int z = -1; z <= 1; z++) {
            for (int x = -1; x <= 1; x++) {
                uint32_t next = floor_step(search->floor, here.cell, x, z);
                if (next != NO_CELL)
                    offer(search, next, here.cost + (float)(x && z ? M_SQRT2 * straight : straight), here.cell);
            }
        }
    }
    arrfree(search->heap);
}

static float *unreached(const Floor *floor) {
    float *costs = NEW_ARRAY(float, floor->count);
    for (uint32_t cell = 0; cell < floor->count; cell++)
        costs[cell] = INFINITY;
    return costs;
}

Tour tour_begin(const Floor *floor, const Survey *survey) {
    uint32_t start = 0;
    double least = INFINITY;
    for (uint32_t cell = 0; cell < floor->count; cell++) {
        double cost =
            (1 + vec3_length(vec3_sub(floor_point(floor, cell), survey->heart))) / (0.01 + openness(floor, cell));
        if (cost < least) {
            start = cell;
            least = cost;
        }
    }
    Tour tour = {.remoteness = unreached(floor), .sights = survey->bulk};
    arrput(tour.cells, start);
    spread(&(Search){floor, tour.remoteness, .limit = INFINITY}, &start, 1);
    return tour;
}

// 1 among the sights, and less the further out on empty ground.
static double appeal(const Tour *tour, Vec3 point) {
    Vec3 beyond = vec3_sub(vec3_abs(vec3_sub(point, box_center(tour->sights))), box_extent(tour->sights));
    return GOAL_DETOUR / (GOAL_DETOUR + MAX(0, MAX(beyond.x, beyond.z)));
}

// A place that is far from the route, in the open, among the sights, and not too far to go. NO_CELL if all are within
// reach.
static uint32_t choose_goal(const Tour *tour, const Floor *floor, const float *costs) {
    uint32_t goal = NO_CELL;
    double best = 0, reach = arrlenu(tour->cells) > 1 ? TOUR_REACH : 0;
    for (uint32_t cell = 0; cell < floor->count; cell++) {
        double gain = tour->remoteness[cell] * (0.1 + openness(floor, cell)) * appeal(tour, floor_point(floor, cell)) /
                      sqrt(costs[cell] + GOAL_DETOUR);
        if (tour->remoteness[cell] > reach && gain > best) {
            goal = cell;
            best = gain;
        }
    }
    return goal;
}

bool tour_extend(Tour *tour, const Floor *floor) {
    Search search = {floor, unreached(floor), INFINITY, tour->remoteness,
                     .came_from = NEW_ARRAY(uint32_t, floor->count)};
    spread(&search, &arrlast(tour->cells), 1);
    uint32_t goal = choose_goal(tour, floor, search.costs), *backwards = NULL;
    for (uint32_t cell = goal; cell != NO_CELL && search.came_from[cell] != NO_CELL; cell = search.came_from[cell])
        arrput(backwards, cell);
    spread(&(Search){floor, tour->remoteness, .limit = INFINITY}, backwards, arrlenu(backwards));
    while (arrlenu(backwards) > 0)
        arrput(tour->cells, arrpop(backwards));
    arrfree(backwards);
    free(search.came_from);
    free(search.costs);
    return goal != NO_CELL;
}

void tour_free(Tour *tour) {
    arrfree(tour->cells);
    free(tour->remoteness);
}

double tour_coverage(const Tour *tour, const Floor *floor, size_t count) {
    float *distances = unreached(floor);
    spread(&(Search){floor, distances, .limit = TOUR_REACH}, tour->cells, count);
    uint32_t near = 0;
    for (uint32_t cell = 0; cell < floor->count; cell++)
        near += distances[cell] <= TOUR_REACH;
    free(distances);
    return (double)near / floor->count;
}
