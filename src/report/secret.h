/* The dashboard's token, and keeping it and passwords out of what is said. For the CDash report,
 * and for whoever prints or stores words that may hold an address. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/list.h"

/** Moves $CDASH_TOKEN out of the environment, so that no test or build can print it. Call it before
 *  any process is forked. */
void cdash_take_token(void);

/** `text` without the password or token of any address in it. Such an address stays usable. */
const char *cdash_hide_secrets(struct arena *arena, const char *text);

/** The same for each of the words. */
string_list secret_hide_in_words(struct arena *arena, string_list words);

/** Sets `token` from the file if that is not NULL, else from $CDASH_TOKEN, else to NULL. */
bool secret_find_token(struct arena *arena, const char *file, const char **token,
                       struct error *err);

/** cdash_hide_secrets(), with "[hidden]" for the token and for the secrets in `url`. */
const char *secret_hide_all(struct arena *arena, const char *text, const char *token,
                            const char *url);
