#include "base/address.h"

#include "base/buffer.h"

static bool names_secret(struct arena *arena, const char *parameter, size_t length) {
    static const char *const words[] = {"token", "passw", "secret", "key", "auth"};
    const char *equals = memchr(parameter, '=', length);
    const char *name = arena_copy(arena, parameter, equals ? (size_t)(equals - parameter) : 0);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasestr(name, words[i])) {
            return true;
        }
    }
    return false;
}

/** Copies a query, from its "?", without the secret parameters. Returns where it ends. */
static const char *copy_query(struct arena *arena, const char *at, struct buffer *out,
                              string_list *secrets) {
    char separator = '?';
    do {
        size_t length = strcspn(++at, "& \t\r\n\"'");
        if (names_secret(arena, at, length)) {
            const char *value = strchr(at, '=') + 1;
            LIST_PUSH(arena, secrets, arena_copy(arena, value, length - (size_t)(value - at)));
        } else {
            buffer_put(out, separator);
            buffer_append(out, at, length);
            separator = '&';
        }
        at += length;
    } while (*at == '&');
    return at;
}

/** Copies what follows an address's "://" without its secrets. Returns where it ends. */
static const char *copy_address(struct arena *arena, const char *at, struct buffer *out,
                                string_list *secrets) {
    /* Up to the query, since a password may hold a slash that should have been encoded. */
    const char *sign = memrchr(at, '@', strcspn(at, "? \t\r\n"));
    const char *colon = sign ? memchr(at, ':', (size_t)(sign - at)) : NULL;
    if (colon) {
        LIST_PUSH(arena, secrets, arena_copy(arena, colon + 1, (size_t)(sign - colon - 1)));
    }
    if (colon || (sign && !memchr(at, '/', (size_t)(sign - at)))) {
        at = sign + 1;
    }
    size_t length = strcspn(at, "? \t\r\n\"'");
    buffer_append(out, at, length);
    return at[length] == '?' ? copy_query(arena, at + length, out, secrets) : at + length;
}

const char *address_strip_secrets(struct arena *arena, const char *text, string_list *secrets) {
    struct buffer out = {0};
    for (const char *mark; (mark = strstr(text, "://"));) {
        buffer_append(&out, text, (size_t)(mark + 3 - text));
        text = copy_address(arena, mark + 3, &out, secrets);
    }
    buffer_add(&out, text);
    return buffer_finish(&out, arena);
}
