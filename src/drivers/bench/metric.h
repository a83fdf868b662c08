/* What `--metric` can ask for, and how each is read from a result. */
#pragma once

#include "base/error.h"
#include "model/request.h"
#include "model/result.h"

/** Adds the metrics that `text` names, unless the list has them. Commas separate them, but not
 *  within brackets or after a backslash. */
bool metrics_parse(struct arena *arena, const char *text, metric_list *metrics, struct error *err);

/** Completes the metrics once all options are known: with the usual ones if there are none, with
 *  each of `values`, and with their own thresholds. */
bool metrics_settle(struct arena *arena, struct bench_options *options, value_patterns values,
                    struct error *err);

/** Each returns NULL if there is none. */
const struct metric_choice *metrics_find_group(metric_list metrics, enum metric_group group);
const struct metric_choice *metrics_find_printed(metric_list metrics, const char *name);

/** The unit that the result gives a printed value, or NULL. */
const char *metric_printed_unit(const struct metric_choice *choice, const struct result *result);

bool metrics_need_gpu(metric_list metrics);

/** The choice of instructions, or NULL. */
const struct metric_choice *metrics_find_count(metric_list metrics);

enum unit metric_unit(const struct metric_choice *choice);

/** Returns false if the result has no such value that a ratio can be made of. For kernels, the
 *  value is the time of them all. */
bool metric_read(const struct metric_choice *choice, const struct result *result, double *value);

/** The median of those with that name; false unless each is a number from 0 up. */
bool metric_read_printed(measurement_list measurements, const char *name, double *value);

/** For a message: `no GPU time`. */
const char *metric_absence(struct arena *arena, const struct metric_choice *choice);
