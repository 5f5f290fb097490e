#include "belief/ledger.h"

#include <string.h>

bool migrad_ledger_open(struct ledger *ledger, size_t count)
{
    ledger->pending.count = 0;
    return RESERVE(ledger->pending, count) && RESERVE(ledger->runs, ledger->runs.count + count);
}

/* The first run that ends at or after the reading. */
static size_t place_of(const struct ledger *ledger, struct run reading)
{
    size_t low = 0, high = ledger->runs.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const struct run *run = &ledger->runs.at[middle];
        if (run->source < reading.source ||
            (run->source == reading.source && run->last < reading.first))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void splice(struct ledger *ledger, size_t place, size_t dropped, const struct run *added,
                   size_t count)
{
    struct run *runs = ledger->runs.at + place;
    if (count != dropped)
        memmove(runs + count, runs + dropped,
                (ledger->runs.count - place - dropped) * sizeof *runs);
    memcpy(runs, added, count * sizeof *runs);
    ledger->runs.count += count - dropped;
}

bool migrad_ledger_enter(struct ledger *ledger, const migrad_reading *reading)
{
    struct run run = {(uint64_t)reading->robot << 32 | reading->epoch, reading->sequence,
                      reading->sequence};
    if (!reading->sequence)
        return true;
    const size_t place = place_of(ledger, run);
    const struct run *next =
        place < ledger->runs.count && ledger->runs.at[place].source == run.source
            ? &ledger->runs.at[place]
            : NULL;
    if (next && next->first <= run.first)
        return false;
    ledger->pending.at[ledger->pending.count++] = run;
    const bool joins_next = next && next->first - 1 == run.last;
    const bool joins_last = place && ledger->runs.at[place - 1].source == run.source &&
                            ledger->runs.at[place - 1].last + 1 == run.first;
    run.first = joins_last ? ledger->runs.at[place - 1].first : run.first;
    run.last = joins_next ? next->last : run.last;
    splice(ledger, place - joins_last, (size_t)joins_last + joins_next, &run, 1);
    return true;
}

void migrad_ledger_undo(struct ledger *ledger)
{
    while (ledger->pending.count) {
        const struct run reading = ledger->pending.at[--ledger->pending.count];
        const size_t place = place_of(ledger, reading);
        const struct run run = ledger->runs.at[place];
        const struct run rest[2] = {{run.source, run.first, reading.first - 1},
                                    {run.source, reading.last + 1, run.last}};
        const bool has_before = run.first != reading.first, has_after = run.last != reading.last;
        splice(ledger, place, 1, rest + !has_before, (size_t)has_before + has_after);
    }
}
