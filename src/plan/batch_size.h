/* How much work goes into the next batch of a group of cases. The batcher calls it. It is pure. */
#pragma once

/** All in seconds of one slot. */
struct batch_load {
    double startup;   /**< What each process costs beside its cases. */
    double waiting;   /**< The cases that no job has yet. */
    double committed; /**< What is left of the group's other jobs, running or queued. */
    unsigned slots;   /**< How many of its jobs can run at once. */
};

/** The seconds of cases for the next batch: so much that all slots end together, and that no
 *  process is started for less than its start costs. */
double batch_size(struct batch_load load);

/** The most that any batch gets. Its results come only at its end, and one failure voids them. */
double batch_size_limit(double startup);
