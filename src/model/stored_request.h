/* The request as a run's log keeps it. drivers/run/ writes it, and cli/ starts from it when it goes
 * back to the run.
 *
 * It is kept as words, which any later tare can read, and which hold an option without knowing it.
 */
#pragma once

#include "base/list.h"

/** Its strings are exact, whether or not they are UTF-8. */
struct stored_request {
    const char *cwd;      /**< Where relative paths start. NULL in a run that was stored without. */
    string_list words;    /**< All that follows the command, and what was taken over from a run. */
    string_list withheld; /**< Those of the words that lack a secret, and so must not be used. */
    const char *baseline; /**< What --baseline meant at the time. */
};
