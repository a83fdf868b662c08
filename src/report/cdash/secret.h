/* The token, and keeping it and passwords out of what is said. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/** Sets `token` from the file if that is not NULL, else from $CDASH_TOKEN, else to NULL. */
bool secret_find_token(struct arena *arena, const char *file, const char **token,
                       struct error *err);

/** `text` with "[hidden]" for `secret`, also where that is percent-encoded. It may be NULL. */
const char *secret_hide(struct arena *arena, const char *text, const char *secret);

/** cdash_hide_secrets(), and secret_hide() of the token and of the secrets in `url`. */
const char *secret_hide_all(struct arena *arena, const char *text, const char *token,
                            const char *url);
