/* What `--metric` can ask for, and how each is read from a result. */
#pragma once

#include "base/error.h"
#include "model/request.h"
#include "model/result.h"

/** Adds the metrics that `text` names, separated by commas, unless the list has them. */
bool metrics_parse(struct arena *arena, const char *text, metric_list *metrics, struct error *err);

bool metrics_need_gpu(metric_list metrics);

enum unit metric_unit(const struct metric_choice *choice);

/** Returns false if the result has no such value that a ratio can be made of. For kernels, the
 *  value is the time of them all. */
bool metric_read(const struct metric_choice *choice, const struct result *result, double *value);

/** For a message: `no GPU time`. */
const char *metric_absence(struct arena *arena, const struct metric_choice *choice);
