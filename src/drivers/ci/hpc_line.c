#include "drivers/ci/hpc_line.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789";

static enum line_kind kind_of_letter(char letter) {
    return toupper((unsigned char)letter) == 'W' ? LINE_WARNING
           : letter && strchr("ESFUesu", letter) ? LINE_ERROR
                                                 : LINE_PLAIN;
}

/** Reads FILE, `middle` and a line's number, and returns what follows; or NULL. */
static const char *read_place(const char *file, const char *middle, struct diagnostic_line *out) {
    const char *number = file ? text_after(file, middle) : NULL;
    if (!number || !isdigit((unsigned char)*number)) {
        return NULL;
    }
    out->file = (struct slice){file, (size_t)(number - file) - strlen(middle)};
    out->line = strtoul(number, NULL, 10);
    return number + strspn(number, DIGITS);
}

/** EDG's front end, as in nvc++: `"FILE", line 1: warning: `. IBM's XL: `"FILE", line 1.2: 1506-3
 *  (W) `. */
static bool read_quoted(const char *text, struct diagnostic_line *out) {
    const char *rest = text[0] == '"' ? read_place(text + 1, "\", line ", out) : NULL;
    rest = rest ? rest + strspn(rest, ".0123456789") : "";
    if (!text_starts_with(rest, ": ")) {
        return false;
    }
    const char *mark = rest + strspn(rest, ":- 0123456789");
    out->kind = mark[0] == '(' && mark[1] && mark[2] == ')' ? kind_of_letter(mark[1])
                                                            : diagnostic_line_severity(rest + 1);
    return true;
}

/** NVHPC, PGI and classic Flang: `NVFORTRAN-W-0093-TEXT (FILE: 1)`, and `nvc++-Warning-TEXT`. */
static bool read_dashed(const char *text, struct diagnostic_line *out) {
    const char *level = text + strcspn(text, "-: ");
    if (*level++ != '-' ||
        !text_starts_with_any(text, STRINGS("NV", "PG", "F90-", "nv", "pg", "cuda"))) {
        return false;
    }
    if (text_starts_with_any(level, STRINGS("Warning-", "Error-", "Fatal-"))) {
        out->kind = kind_of_letter(level[0]);
        return true;
    }
    if (!level[0] || level[1] != '-' || !isdigit((unsigned char)level[2])) {
        return false;
    }
    out->kind = kind_of_letter(level[0]);
    const char *open = strrchr(level, '(');
    read_place(open ? open + 1 : NULL, ": ", out);
    return true;
}

/** Cray: `ftn-7212 ftn: WARNING UNIT, File = FILE, Line = 1`. */
static bool read_cray(const char *text, struct diagnostic_line *out) {
    const char *number = text + strcspn(text, "-: ");
    size_t digits = *number == '-' ? strspn(number + 1, DIGITS) : 0;
    const char *program = digits && number[1 + digits] == ' ' ? number + digits + 2 : "";
    const char *level = program + strcspn(program, ": ");
    if (text_starts_with(level, ": WARNING")) {
        out->kind = LINE_WARNING;
    } else if (text_starts_with_any(level, STRINGS(": ERROR", ": LIMIT", ": INTERNAL"))) {
        out->kind = LINE_ERROR;
    } else {
        return false;
    }
    read_place(text_after(level, "File = "), ", Line = ", out);
    return true;
}

/** Fujitsu's Fortran: `jwd2006i-w "FILE", line 1: `. */
static bool read_fujitsu(const char *text, struct diagnostic_line *out) {
    const char *rest = text_starts_with(text, "jwd") ? text + 3 + strspn(text + 3, DIGITS) : "";
    if (!islower((unsigned char)rest[0]) || rest[1] != '-') {
        return false;
    }
    out->kind = kind_of_letter(rest[2]);
    read_place(text_after(rest, "\""), "\", line ", out);
    return true;
}

/** NAG: `Warning: FILE, line 1: `. */
static bool read_nag(const char *text, struct diagnostic_line *out) {
    out->kind = isupper((unsigned char)text[0]) ? diagnostic_line_severity(text) : LINE_PLAIN;
    return out->kind != LINE_PLAIN && read_place(text_after(text, ": "), ", line ", out) &&
           !memchr(out->file.data, ' ', out->file.length);
}

bool hpc_line_read(const char *text, struct diagnostic_line *out) {
    static bool (*const readers[])(const char *, struct diagnostic_line *) = {
        read_quoted, read_dashed, read_cray, read_fujitsu, read_nag};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        struct diagnostic_line line = {0};
        if (readers[i](text, &line)) {
            *out = line;
            return true;
        }
    }
    return false;
}
