/* Sizes, in bytes. */
#ifndef SB_BENCH_FOOTPRINT_H
#define SB_BENCH_FOOTPRINT_H

#include "tests/bench/contender.h"

/* The most memory that this process has had resident. */
double peak_memory(void);
/* The segments of an open contender's layer, which are what `strip` leaves of its file. */
double library_size(const struct contender *contender);

#endif
