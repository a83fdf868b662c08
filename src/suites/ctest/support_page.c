/* The manual's page ctest-settings.md, from the table of what is supported. */
#include "suites/ctest/support.h"

static const char OPENING[] =
    "# CTest's settings\n\n"
    "This is all that CMake 4.4 lets a build tree hold, and what tare does with it. A setting that "
    "is\nnot supported, or not listed here, [is named](ctest.md#settings-that-are-ignored) if it "
    "bears on\nwhat you asked for and its value is not the default.\n";

static void add_row(struct arena *arena, struct buffer *page, const struct ctest_row *row) {
    static const char *const supports[] = {[CTEST_HONOURED] = "honoured",
                                           [CTEST_HARMLESS] = "of no consequence",
                                           [CTEST_UNSUPPORTED] = "not supported"};
    buffer_format(page, "| `%s` | %s | %s |\n",
                  strings_join(arena, ctest_row_names(arena, row), "`, `"), supports[row->support],
                  row->remark);
}

void ctest_support_write_page(struct buffer *page) {
    struct arena arena = {0};
    buffer_add(page, OPENING);
    for (enum ctest_kind kind = 0; kind < CTEST_KINDS; kind++) {
        buffer_format(page, "\n## %s\n\n| Names | In tare | Remark |\n|---|---|---|\n",
                      CTEST_SUPPORT[kind].title);
        for (const struct ctest_row *row = CTEST_SUPPORT[kind].rows; row->names; row++) {
            add_row(&arena, page, row);
        }
    }
    arena_destroy(&arena);
}
