#include "suites/reader.h"

#include "base/path.h"
#include "os/path_lookup.h"
#include "suites/formats.h"

#include <unistd.h>

static bool fail_no_format(struct arena *arena, const char *path, struct error *err) {
    const char *folder = path_is_folder(path) ? path : path_folder(arena, path);
    string_list marks = {0};
    struct buffer unmet = {0};
    struct buffer advice = {0};
    for (size_t i = 0; i < suite_format_count; i++) {
        const struct suite_format *format = &suite_formats[i];
        if (format->mark) {
            LIST_PUSH(arena, &marks, format->mark);
        } else {
            buffer_format(&unmet, ", and %s", format->unmet);
        }
        if (format->advise) {
            format->advise(arena, folder, &advice);
        }
    }
    const char *last = marks.count ? marks.items[--marks.count] : "";
    return FAIL(err, "%s is not a suite: it is no folder with %s or %s%s%s",
                strcmp(path, ".") == 0 ? "the current folder" : path,
                strings_join(arena, marks, ", "), last, buffer_finish(&unmet, arena),
                buffer_finish(&advice, arena));
}

bool reader_read_suite(struct catalog *catalog, const char *path, const char *prefix,
                       const struct reader_options *options, struct error *err) {
    if (access(path, F_OK) != 0) {
        return FAIL_ERRNO(err, "cannot read the suite %s", path);
    }
    struct suite *suite = catalog_add_suite(catalog, path, prefix);
    strings_extend(&catalog->arena, &suite->environment, options->environment);
    for (size_t i = 0; i < suite_format_count; i++) {
        if (suite_formats[i].fits(&catalog->arena, path, options)) {
            return suite_formats[i].read(catalog, suite, options, err);
        }
    }
    return fail_no_format(&catalog->arena, path, err);
}

bool reader_check_flags(const struct catalog *catalog, const struct reader_options *options,
                        struct error *err) {
    for (size_t i = 0; i < suite_format_count; i++) {
        if (suite_formats[i].check_flags && !suite_formats[i].check_flags(catalog, options, err)) {
            return false;
        }
    }
    return true;
}
