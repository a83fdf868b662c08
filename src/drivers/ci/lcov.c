#include "drivers/ci/lcov.h"

#include "os/file.h"
#include "os/path_lookup.h"

#include <inttypes.h>

bool lcov_write(const struct coverage *coverage, const char *source, const char *path,
                struct error *err) {
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->files.count; i++) {
        const struct coverage_file *file = coverage->files.items[i];
        buffer_format(&text, "TN:\nSF:%s/%s\n", source, file->path);
        for (size_t line = 0; line < file->counts.count; line++) {
            if (file->counts.items[line] != COVERAGE_NO_CODE) {
                buffer_format(&text, "DA:%zu,%" PRId64 "\n", line + 1, file->counts.items[line]);
            }
        }
        buffer_format(&text, "LF:%zu\nLH:%zu\nend_of_record\n", coverage_lines(file, 0),
                      coverage_lines(file, 1));
    }
    bool ok = file_write(path, buffer_slice(&text), err);
    buffer_destroy(&text);
    return ok;
}

void lcov_forget(const char *path) {
    static const char sign[] = "TN:\nSF:";
    struct buffer start = {0};
    if (path_is_file(path) && file_read_start(path, strlen(sign), &start, ERROR_IGNORED) &&
        strcmp(buffer_string(&start), sign) == 0) {
        file_write(path, slice_of(""), ERROR_IGNORED);
    }
    buffer_destroy(&start);
}
