/* A summary gives each row's percentage of its total time. So it tells when rows are gone, even if
 * the file was cut between two lines. sheet.c checks each table with it. */
#pragma once

#include "measure/gpu/decimal.h"

/** Zeroed, it has seen no row. */
struct shares {
    double percent;     /**< Of all rows. */
    double most_time;   /**< Their sum, at most. */
    double least_total; /**< The totals that agree with every row lie between these two. */
    double most_total;
    bool has_most_total;
};

/** `time` is in the same unit in every row. */
void shares_add(struct shares *shares, struct decimal time, struct decimal percent);

/** Whether the rows agree on a total, and fall short of it. */
bool shares_fall_short(const struct shares *shares);

/** Whether no total agrees with all of them. */
bool shares_disagree(const struct shares *shares);
