#include "measure/gpu/shares.h"

#include <math.h>

/* nvprof works out its percentages in single precision. */
static const double LEAST_ERROR = 1e-4;

void shares_add(struct shares *shares, struct decimal time, struct decimal percent) {
    double value = decimal_value(time);
    double value_error = fmax(decimal_step(time), pow(10, time.exponent));
    double share = decimal_value(percent);
    double share_error = fmax(decimal_step(percent), LEAST_ERROR);
    shares->percent += share;
    shares->most_time += value + value_error;
    shares->least_total =
        fmax(shares->least_total, 100 * (value - value_error) / (share + share_error));
    if (share > share_error) {
        double most = 100 * (value + value_error) / (share - share_error);
        shares->most_total = shares->has_most_total ? fmin(shares->most_total, most) : most;
        shares->has_most_total = true;
    }
}

bool shares_disagree(const struct shares *shares) {
    return shares->has_most_total && shares->least_total > shares->most_total;
}

bool shares_fall_short(const struct shares *shares) {
    /* A spreadsheet may have turned the percentages into fractions of 1. */
    return shares->has_most_total && !shares_disagree(shares) && fabs(shares->percent - 1) > 0.01 &&
           shares->least_total > shares->most_time;
}
