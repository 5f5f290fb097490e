/* The linker sends the library's allocations here, to be counted or failed. */
#ifndef MIGRAD_TEST_ALLOCATOR_H
#define MIGRAD_TEST_ALLOCATOR_H

extern struct allocator {
    long made, live;
    long doomed; // the one that fails, counted from 1
} allocator;

#endif
