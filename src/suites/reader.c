#include "suites/reader.h"

#include "base/text.h"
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

struct suite *reader_add_suite(struct catalog *catalog, const char *path, const char *prefix) {
    struct arena *arena = &catalog->arena;
    struct suite *suite = ARENA_NEW(arena, struct suite, 1);
    const char *absolute = path_absolute(arena, path);
    suite->path = path;
    suite->prefix = prefix;
    suite->folder = path_is_folder(absolute) ? absolute : path_folder(arena, absolute);
    suite->source = suite->folder;
    suite->name = text_repair(arena, slice_of(prefix ? prefix : path_name(suite->folder))).data;
    suite->index = catalog->suites.count;
    suite->fixture_scope = suite->index;
    LIST_PUSH(arena, &catalog->suites, suite);
    return suite;
}

bool reader_read_suite(struct catalog *catalog, const char *path, const char *prefix,
                       const struct reader_options *options, struct error *err) {
    if (access(path, F_OK) != 0) {
        return FAIL_ERRNO(err, "cannot read the suite %s", path);
    }
    struct suite *suite = reader_add_suite(catalog, path, prefix);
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
