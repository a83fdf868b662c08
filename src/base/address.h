/* Finds the passwords and tokens in addresses, for report/secret.c and the name of a build. */
#pragma once

#include "base/list.h"

/** `text` without the password or token of any address in it. They are added to `secrets`. */
const char *address_strip_secrets(struct arena *arena, const char *text, string_list *secrets);
