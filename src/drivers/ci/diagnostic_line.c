#include "drivers/ci/diagnostic_line.h"

#include "base/text.h"
#include "drivers/ci/hpc_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

enum line_kind diagnostic_line_severity(const char *text) {
    static const char *const words[] = {"warning",
                                        "error",
                                        "fatal error",
                                        "fatal",
                                        "catastrophic error",
                                        "internal compiler error",
                                        "sorry, unimplemented"};
    text += strspn(text, " ");
    text += text_starts_with(text, "command line ") ? strlen("command line ") : 0;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(text, words[i], strlen(words[i])) != 0) {
            continue;
        }
        const char *rest = text + strlen(words[i]);
        rest += strspn(rest, " ");
        rest += *rest == '#' ? strspn(rest, "#0123456789-D") : 0;
        if (*rest == ':') {
            return i == 0 ? LINE_WARNING : LINE_ERROR;
        }
    }
    return LINE_PLAIN;
}

static bool is_link_error(const char *text) {
    return strstr(text, " undefined reference to ") || strstr(text, " multiple definition of ") ||
           strstr(text, " relocation truncated to fit");
}

/** Reads "FILE:LINE:", "FILE:LINE:COLUMN:" or "FILE(LINE):", and returns what follows, or NULL. */
static const char *read_place(const char *text, struct diagnostic_line *out) {
    const char *end = text + strcspn(text, ":");
    const char *digits = end + 1;
    const char *rest = NULL;
    const char *open = memrchr(text, '(', (size_t)(end - text));
    if (*end && isdigit((unsigned char)*digits) && digits[strspn(digits, DIGITS)] == ':') {
        rest = digits + strspn(digits, DIGITS) + 1;
        size_t column = strspn(rest, "0123456789-");
        rest += column && rest[column] == ':' ? column + 1 : 0;
    } else if (*end && open && isdigit((unsigned char)open[1]) && end[-1] == ')') {
        rest = end + 1;
        digits = open + 1;
        end = open;
    } else {
        return NULL;
    }
    out->file = (struct slice){text, (size_t)(end - text)};
    out->line = strtoul(digits, NULL, 10);
    return rest;
}

static struct diagnostic_line read_cmake(const char *text, enum line_kind kind) {
    struct diagnostic_line out = {.kind = kind, .is_from_source = true};
    const char *at = strstr(text, " at ");
    const char *colon = at ? strchr(at, ':') : NULL;
    if (colon && isdigit((unsigned char)colon[1])) {
        out.file = (struct slice){at + 4, (size_t)(colon - at - 4)};
        out.line = strtoul(colon + 1, NULL, 10);
    }
    return out;
}

static bool is_linker(struct slice program) {
    const char *slash = memrchr(program.data, '/', program.length);
    const char *dash = memrchr(program.data, '-', program.length);
    const char *name = dash > slash ? dash + 1 : slash ? slash + 1 : program.data;
    return strncmp(name, "ld:", 3) == 0 || strncmp(name, "ld.", 3) == 0;
}

/** A line of GNU ld, which calls few of its errors so. */
static struct diagnostic_line read_linker(const char *message) {
    struct diagnostic_line out = {.kind = diagnostic_line_severity(message)};
    if (out.kind != LINE_PLAIN) {
        return out;
    }
    const char *rest = read_place(message, &out);
    bool is_lead_in = strstr(message, ": in function ") || strncmp(message, "NOTE:", 5) == 0 ||
                      strncmp(message, "skipping ", strlen("skipping ")) == 0;
    out.kind = is_lead_in ? LINE_PLAIN
               : strstr(rest ? rest : message, " warning: ") ? LINE_WARNING
                                                             : LINE_ERROR;
    return out;
}

/** A line that starts with a program's name, or with a file's and no line number. */
static struct diagnostic_line read_unplaced(const char *text) {
    struct diagnostic_line out = {0};
    struct slice first = {text, strcspn(text, ": ")};
    const char *rest = text + first.length;
    bool is_nvidia = strncmp(text, "nvcc ", 5) == 0 || strncmp(text, "ptxas ", 6) == 0 ||
                     strncmp(text, "nvlink ", 7) == 0;
    if (is_nvidia) {
        out.kind = diagnostic_line_severity(strchr(rest, ';') ? strchr(rest, ';') + 1 : rest);
        out.kind = out.kind == LINE_PLAIN ? diagnostic_line_severity(rest) : out.kind;
    } else if (*rest != ':') {
        return out;
    } else if (strstr(rest, "ld returned ") || strstr(rest, "linker command failed")) {
        out.kind = LINE_SUMMARY;
    } else if (is_linker(first) && rest[1] == ' ') {
        return read_linker(rest + 2);
    } else if (memmem(text, first.length, "make", 4) && !memchr(text, '.', first.length)) {
        out.kind = strstr(rest, "*** No rule to make") ? LINE_ERROR : LINE_PLAIN;
    } else if (is_link_error(rest)) {
        out = (struct diagnostic_line){.kind = LINE_ERROR, .file = first};
    } else {
        out.kind = diagnostic_line_severity(rest + 1);
    }
    return out;
}

struct diagnostic_line diagnostic_line_read(const char *text) {
    struct diagnostic_line out = {0};
    struct slice start = slice_of(text);
    /* Compilers indent the source lines that they quote. */
    if (!text[0] || text_is_blank(text[0]) || text[0] == '[' || slice_take(&start, "-- ")) {
        return out;
    }
    if (slice_take(&start, "CMake Error")) {
        return read_cmake(text, LINE_ERROR);
    }
    if (slice_take(&start, "CMake Warning") || slice_take(&start, "CMake Deprecation Warning")) {
        return read_cmake(text, LINE_WARNING);
    }
    if (hpc_line_read(text, &out)) {
        return out;
    }
    if (isupper((unsigned char)text[0]) && diagnostic_line_severity(text) != LINE_PLAIN) {
        return (struct diagnostic_line){.kind = diagnostic_line_severity(text),
                                        .lacks_place = true};
    }
    const char *rest = read_place(text, &out);
    if (!rest) {
        return read_unplaced(text);
    }
    bool is_quoted = memchr(out.file.data, '"', out.file.length) != NULL;
    bool is_trail = slice_take(&start, "In file included from ");
    out.kind = is_quoted || is_trail                          ? LINE_PLAIN
               : !*rest                                       ? LINE_PLACE
               : diagnostic_line_severity(rest) != LINE_PLAIN ? diagnostic_line_severity(rest)
               : is_link_error(rest)                          ? LINE_ERROR
                                                              : LINE_PLAIN;
    return out;
}
