#include "model/legacy_reason.h"

static bool starts_with(const struct result *result, const char *start) {
    return result->reason && strncmp(result->reason, start, strlen(start)) == 0;
}

/* Other reasons hold paths and limits, which differ between machines. */
bool legacy_reasons_agree(const struct result *old, const struct result *new) {
    return !starts_with(old, "the output ") || !starts_with(new, "the output ") ||
           strcmp(old->reason, new->reason) == 0;
}

bool legacy_reason_blames_another(const struct result *result) {
    return starts_with(result, "its fixture ") || starts_with(result, "it depends on ");
}

/* A reason starts with its origin. */
const char *legacy_reason_origin(const struct result *result) {
    return result->reason;
}
