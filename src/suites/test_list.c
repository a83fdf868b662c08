#include "suites/test_list.h"

#include "base/text.h"
#include "os/text_file.h"

enum {
    LARGEST_LIST = 256 << 20
};

bool test_list_read(struct arena *arena, string_list paths, listed_tests *listed,
                    struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *path = paths.items[i];
        struct buffer text = {0};
        ok = text_read_file(strcmp(path, "-") == 0 ? "/dev/stdin" : path, LARGEST_LIST, &text, err);
        struct slice rest = buffer_slice(&text);
        struct slice line;
        for (size_t number = 1; ok && text_next_line(&rest, &line); number++) {
            line = text_trim(line);
            if (line.length && line.data[0] != '#') {
                LIST_PUSH(
                    arena, listed,
                    (struct listed_test){arena_copy(arena, line.data, line.length), path, number});
            }
        }
        buffer_destroy(&text);
    }
    return ok;
}
