#include "report/secret.h"

#include "base/address.h"
#include "base/memory.h"
#include "base/text.h"
#include "os/text_file.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LARGEST_TOKEN_FILE = 64 * 1024
};

static const char VARIABLE[] = "CDASH_TOKEN";

/* It stands in for a variable of the environment, and so belongs to the whole process. */
static char *taken_token;

void cdash_take_token(void) {
    char *value = getenv(VARIABLE);
    if (value) {
        taken_token = memory_require(strdup(value));
        /* /proc/PID/environ shows these bytes even after unsetenv(). */
        explicit_bzero(value, strlen(value));
        unsetenv(VARIABLE);
    }
}

static bool check_token(struct slice token, const char *place, struct error *err) {
    for (size_t i = 0; i < token.length; i++) {
        if (token.data[i] <= ' ' || token.data[i] > '~') {
            return FAIL(err,
                        "%s: character %zu of the token is a blank, a line end or not ASCII; "
                        "give the token alone, on one line",
                        place, i + 1);
        }
    }
    return true;
}

bool secret_find_token(struct arena *arena, const char *file, const char **token,
                       struct error *err) {
    struct buffer text = {0};
    buffer_add(&text, !file && taken_token ? taken_token : "");
    bool ok = !file || text_read_file(file, LARGEST_TOKEN_FILE, &text, err) ||
              FAIL_AT(err, "the token file");
    struct slice found = text_trim(buffer_slice(&text));
    ok = ok && check_token(found, file ? file : "$CDASH_TOKEN", err) &&
         (found.length || !file || FAIL(err, "%s: the token file is empty", file));
    *token = ok && found.length ? arena_copy(arena, found.data, found.length) : NULL;
    buffer_destroy(&text);
    return ok;
}

/** The length of the spelling of `secret` that starts `text`, or 0. */
static size_t spelling_length(const char *text, const char *secret) {
    const char *at = text;
    for (; *secret; secret++) {
        bool is_escape = at[0] == '%' && isxdigit((unsigned char)at[1]) &&
                         isxdigit((unsigned char)at[2]) && *secret != '%';
        if (is_escape && (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) == *secret) {
            at += 3;
        } else if (*at == *secret) {
            at++;
        } else if (at[0] == '\\' && at[1] == *secret) {
            at += 2;
        } else {
            return 0;
        }
    }
    return (size_t)(at - text);
}

/** `text` with "[hidden]" for `secret`, also where that is percent-encoded. It may be NULL. */
static const char *secret_hide(struct arena *arena, const char *text, const char *secret) {
    struct buffer out = {0};
    while (*text) {
        size_t length = secret ? spelling_length(text, secret) : 0;
        buffer_append(&out, length ? "[hidden]" : text, length ? strlen("[hidden]") : 1);
        text += length ? length : 1;
    }
    return buffer_finish(&out, arena);
}

const char *cdash_hide_secrets(struct arena *arena, const char *text) {
    string_list secrets = {0};
    return text ? address_strip_secrets(arena, text, &secrets) : NULL;
}

string_list secret_hide_in_words(struct arena *arena, string_list words) {
    string_list hidden = {0};
    for (size_t i = 0; i < words.count; i++) {
        LIST_PUSH(arena, &hidden, cdash_hide_secrets(arena, words.items[i]));
    }
    return hidden;
}

const char *secret_hide_all(struct arena *arena, const char *text, const char *token,
                            const char *url) {
    string_list secrets = {0};
    address_strip_secrets(arena, url ? url : "", &secrets);
    text = secret_hide(arena, text, token);
    for (size_t i = 0; i < secrets.count; i++) {
        text = secret_hide(arena, text, secrets.items[i]);
    }
    return cdash_hide_secrets(arena, text);
}
