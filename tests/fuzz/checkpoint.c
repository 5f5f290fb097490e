#include "core/checkpoint.h"
#include "fuzz/fuzz.h"
#include "support/stored.h"

enum { LENGTH_AT = 24, SHORTEST = 40 };

/* Mends the length and the checksum, so that the contents are reached, and then uses what loads. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static migrad_space *spaces[STORED_MISSIONS];
    static migrad_mission *missions[STORED_MISSIONS];
    char *bytes = memcpy(malloc(size + 1), data, size);
    if (size >= SHORTEST) {
        memcpy(bytes + LENGTH_AT, &size, sizeof size);
        memcpy(bytes + size - 8, &(uint64_t){migrad_checksum(0, bytes, size - 8)}, 8);
    }
    for (int which = 0; which < STORED_MISSIONS; which++) {
        insist(missions[which] ||
               create_stored(which, &spaces[which], &missions[which]) == MIGRAD_OK);
        const migrad_detection *found;
        size_t count;
        if (migrad_mission_restore(missions[which], &(migrad_checkpoint){NULL, bytes, size},
                                   NULL) == MIGRAD_OK) {
            drive_stored(missions[which], &(migrad_robot){.pose = {{4.5, 2.5}}}, 79, 82);
            migrad_belief_detect(migrad_mission_events(missions[which]), &found, &count, NULL);
        }
    }
    free(bytes);
    return 0;
}
