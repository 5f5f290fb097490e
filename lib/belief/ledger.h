/* Which numbered readings have been taken in, as runs, so that its size follows the gaps. */
#ifndef MIGRAD_BELIEF_LEDGER_H
#define MIGRAD_BELIEF_LEDGER_H

#include "core/memory.h"

#include <migrad/belief.h>

struct run {
    uint64_t source; // the robot and its epoch
    uint64_t first, last;
};

struct ledger {
    LIST(struct run) runs;    // in order
    LIST(struct run) pending; // the single readings that the update under way has entered
};

/* Starts an update of at most `count` readings; false if memory runs out. */
bool migrad_ledger_open(struct ledger *ledger, size_t count);

/* False if the reading is there already. */
bool migrad_ledger_enter(struct ledger *ledger, const migrad_reading *reading);

void migrad_ledger_undo(struct ledger *ledger);

#endif
