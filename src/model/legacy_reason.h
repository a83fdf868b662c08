/* Results that have no cause, as in runs that tare stored before it had them. This is the only code
 * that reads a reason; change.c and result.c turn to it where there is no cause to ask. */
#pragma once

#include "model/result.h"

/** Whether nothing in their reasons tells the two failures apart. */
bool legacy_reasons_agree(const struct result *old, const struct result *new);

/** Whether the reason blames a fixture or a dependency. */
bool legacy_reason_blames_another(const struct result *result);

/** What result_origin() gives, or NULL. */
const char *legacy_reason_origin(const struct result *result);
