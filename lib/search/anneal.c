/* Simulated annealing, by moves that add, drop or flip a bend. Each step has a price, which is
 * steered until the walks have the right length. */
#include "search/anneal.h"

#include "core/heap.h"
#include "core/random.h"
#include "core/scalar.h"

/* As shares of the value of the poorest cell that is worth a visit. A turn misses a cell's corner.
 */
static const double HOTTEST = 0.7, COLDEST = 0.01, TURN = 0.11, STIFFNESS = 0.02;

enum { STAGES = 400, MOVES_PER_STEP = 32, MOST_MOVES = 1 << 25 };

struct link {
    int32_t cell, before, after, walk; // -1 ends a walk, and marks a free link
};

struct annealer {
    const struct orienteering *problem;
    struct link *links;
    int32_t *spare, *visits;
    size_t link_count, spare_count;
    struct walk {
        double price, excess;
    } * walks;
    double poorest, temperature;
    struct random random;
};

static double enter(struct annealer *annealer, int32_t cell)
{
    return annealer->visits[cell]++ ? 0 : annealer->problem->value[cell];
}

static double leave(struct annealer *annealer, int32_t cell)
{
    return --annealer->visits[cell] ? 0 : annealer->problem->value[cell];
}

static int32_t add_after(struct annealer *annealer, int32_t link, int32_t cell)
{
    struct link *links = annealer->links;
    const int32_t added = annealer->spare[--annealer->spare_count];
    links[added] = (struct link){cell, link, links[link].after, links[link].walk};
    if (links[link].after >= 0)
        links[links[link].after].before = added;
    links[link].after = added;
    annealer->walks[links[link].walk].excess++;
    return added;
}

static void drop_after(struct annealer *annealer, int32_t link)
{
    struct link *links = annealer->links;
    const int32_t dropped = annealer->spare[annealer->spare_count++] = links[link].after;
    links[link].after = links[dropped].after;
    if (links[link].after >= 0)
        links[links[link].after].before = link;
    annealer->walks[links[link].walk].excess--;
    links[dropped].walk = -1;
}

/* `cells` is what comes before a link, its own cell, and what follows; -1 where there is none. */
static int turns(const int32_t *cells, int count)
{
    int sum = 0;
    for (int i = 1; i + 1 < count; i++)
        sum += (cells[i - 1] >= 0) & (cells[i + 1] >= 0) &
               (2 * cells[i] != cells[i - 1] + cells[i + 1]);
    return sum;
}

/* Tries to put `added` new cells in place of the `dropped` that follow `link`. */
static void try_change(struct annealer *annealer, int32_t link, const int32_t old[6], int dropped,
                       const int32_t cells[2], int added)
{
    const struct walk *walk = &annealer->walks[annealer->links[link].walk];
    int32_t changed[6] = {old[0], old[1], cells[0], cells[1]};
    for (int i = 0; i < added; i++) {
        if (annealer->problem->value[cells[i]] < 0 || annealer->spare_count < 2)
            return;
    }
    changed[2 + added] = old[2 + dropped];
    changed[3 + added] = old[3 + dropped];
    const int growth = added - dropped;
    double gain =
        annealer->poorest * (TURN * (turns(old, 4 + dropped) - turns(changed, 4 + added)) -
                             STIFFNESS * growth * (2 * walk->excess + growth)) -
        walk->price * growth;
    for (int i = 0; i < dropped; i++)
        gain -= leave(annealer, old[2 + i]);
    for (int i = 0; i < added; i++)
        gain += enter(annealer, cells[i]);
    const bool accepts =
        gain >= 0 || (gain > -12 * annealer->temperature &&
                      random_uniform(&annealer->random) < exp(gain / annealer->temperature));
    for (int i = 0; i < dropped; i++)
        accepts ? drop_after(annealer, link) : (void)enter(annealer, old[2 + i]);
    for (int i = added; i--;)
        accepts ? (void)add_after(annealer, link, cells[i]) : (void)leave(annealer, cells[i]);
}

static void try_move(struct annealer *annealer)
{
    const struct link *links = annealer->links;
    const uint64_t bits = random_bits(&annealer->random);
    const int32_t link = (int32_t)((bits >> 32) * annealer->link_count >> 32),
                  width = annealer->problem->width;
    if (links[link].walk < 0)
        return;
    const int32_t way = (bits & 1 ? 1 : width) * (bits & 2 ? 1 : -1);
    int32_t old[6] = {
        links[link].before < 0 ? -1 : links[links[link].before].cell, -1, -1, -1, -1, -1};
    for (int32_t i = 1, next = link; i < 6 && next >= 0; next = links[next].after)
        old[i++] = links[next].cell;
    const int32_t span = abs(old[4] - old[1]);
    if (old[2] < 0)
        try_change(annealer, link, old, 0, (int32_t[2]){old[1] + way}, 1);
    else if (old[3] < 0 && bits & 4)
        try_change(annealer, link, old, 1, (int32_t[2]){old[1] + way}, (bits & 8) != 0);
    else if (old[4] >= 0 && (span == 1 || span == width) && bits & 12)
        try_change(annealer, link, old, 2, (int32_t[2]){old[1] + way, old[4] + way},
                   bits & 16 ? 0 : 2);
    else if (old[3] >= 0 && bits & 4 && 2 * old[2] != old[1] + old[3] && old[1] != old[3])
        try_change(annealer, link, old, 1, (int32_t[2]){old[1] + old[3] - old[2]}, 1);
    else
        try_change(annealer, link, old, 0, (int32_t[2]){old[1] + way, old[2] + way}, 2);
}

/* Extends a walk by as nearly straight a line as its length allows. */
static void set_out(struct annealer *annealer, int32_t walk, int32_t east, int32_t north)
{
    int32_t link = walk, cell = annealer->links[walk].cell;
    while ((east || north) && annealer->walks[walk].excess < 0) {
        int32_t *left = abs(east) > abs(north) ? &east : &north;
        cell += (*left > 0 ? 1 : -1) * (left == &east ? 1 : annealer->problem->width);
        *left -= *left > 0 ? 1 : -1;
        link = add_after(annealer, link, cell);
        enter(annealer, cell);
    }
}

/* Walks start out through the cells worth a visit, each to the furthest of its share by bearing. */
static void fan_out(struct annealer *annealer, struct ranked *order)
{
    const struct orienteering *problem = annealer->problem;
    const int32_t width = problem->width;
    size_t count = 0;
    for (int32_t cell = 0; cell < problem->cells; cell++) {
        if (problem->value[cell] > 0)
            order[count++] = (struct ranked){problem->value[cell], (uint64_t)cell};
    }
    sort_descending(order, count);
    const double richest = count ? order[0].key : 1;
    count = MIN(count, problem->walks * problem->length);
    annealer->poorest = MAX(count ? order[count - 1].key : 1, richest / 50);
    for (size_t i = 0; i < count; i++) {
        const div_t place = div((int32_t)order[i].item, width),
                    start = div(problem->starts[0], width);
        order[i].key = atan2(place.quot - start.quot, place.rem - start.rem);
    }
    sort_descending(order, count);
    for (int32_t walk = 0; walk < (int32_t)problem->walks; walk++) {
        const int32_t cell = problem->starts[walk];
        int32_t east = 0, north = 0;
        annealer->links[walk] = (struct link){cell, -1, -1, walk};
        annealer->walks[walk] = (struct walk){annealer->poorest, 1 - (double)problem->length};
        enter(annealer, cell);
        for (size_t i = count * (size_t)walk / problem->walks;
             i < count * (size_t)(walk + 1) / problem->walks; i++) {
            const int32_t across = (int32_t)order[i].item % width - cell % width,
                          up = (int32_t)order[i].item / width - cell / width;
            if (across * across + up * up > east * east + north * north) {
                east = across;
                north = up;
            }
        }
        set_out(annealer, walk, east, north);
    }
}

static void cool(struct annealer *annealer)
{
    const struct orienteering *problem = annealer->problem;
    for (int stage = 0; stage < STAGES; stage++) {
        annealer->temperature =
            annealer->poorest * HOTTEST * pow(COLDEST / HOTTEST, (double)stage / STAGES);
        for (size_t move = 0;
             move < MIN(MOVES_PER_STEP * annealer->link_count, MOST_MOVES / STAGES); move++)
            try_move(annealer);
        for (struct walk *walk = annealer->walks; walk < annealer->walks + problem->walks; walk++)
            walk->price += annealer->poorest * STIFFNESS * clamp(walk->excess, -10, 10) / 4;
    }
    for (size_t walk = 0; walk < problem->walks; walk++) {
        int32_t link = (int32_t)walk;
        for (size_t i = 0; i < problem->length;
             i++, link = link < 0 ? link : annealer->links[link].after)
            problem->tours[walk * problem->length + i] = link < 0 ? -1 : annealer->links[link].cell;
    }
}

bool migrad_anneal(const struct orienteering *problem, uint64_t seed)
{
    struct pool pool = {0};
    struct annealer annealer = {problem, .link_count = problem->walks * (problem->length + 16),
                                .random = random_stream(seed, RANDOM_ROUTES, 0, 0)};
    struct ranked *order;
    TAKE(&pool, annealer.links, annealer.link_count);
    TAKE(&pool, annealer.spare, annealer.link_count);
    TAKE(&pool, annealer.visits, (size_t)problem->cells);
    TAKE(&pool, annealer.walks, problem->walks);
    const bool has_room = TAKE(&pool, order, (size_t)problem->cells);
    for (size_t link = problem->walks; has_room && link < annealer.link_count; link++)
        annealer.links[annealer.spare[annealer.spare_count++] = (int32_t)link].walk = -1;
    if (has_room) {
        fan_out(&annealer, order);
        cool(&annealer);
    }
    migrad_pool_free(&pool);
    return has_room;
}
