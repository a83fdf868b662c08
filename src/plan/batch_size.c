#include "plan/batch_size.h"

#include <math.h>

/* A batch of this many start-ups loses 2% to its own. */
static const double STARTUPS_IN_LONGEST = 50;
static const double SHORT_ENOUGH = 0.5;
static const double LONG = 60;
/* A share of this many start-ups is taken in two parts, so that the second can make up for an
 * estimate that was wrong. */
static const double STARTUPS_TO_HALVE = 8;

double batch_size_limit(double startup) {
    return fmax(fmin(fmax(STARTUPS_IN_LONGEST * startup, SHORT_ENOUGH), LONG), 4 * startup);
}

double batch_size(struct batch_load load) {
    double share = (load.waiting + load.committed) / load.slots;
    if (load.slots > 1 && share > STARTUPS_TO_HALVE * load.startup) {
        share /= 2;
    }
    share = fmax(share, load.startup);
    return fmin(load.waiting - share < load.startup ? load.waiting : share,
                batch_size_limit(load.startup));
}
