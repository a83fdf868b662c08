/* The table of all that a CTest tree, its presets and ctest's environment can hold, and of what
 * tare does with each. Whatever reads one of them asks it about what it does not act on. The
 * manual's page ctest-settings.md is made from it. */
#pragma once

#include "base/buffer.h"
#include "model/ignored.h"

enum ctest_kind {
    CTEST_COMMAND,
    CTEST_PROPERTY,
    CTEST_CUSTOM, /**< A variable of CTestCustom.cmake. */
    CTEST_KEY,    /**< Of DartConfiguration.tcl. */
    CTEST_ENVIRONMENT,
    CTEST_PRESET, /**< A field, by its path: "testPresets.execution.timeout". */
    CTEST_KINDS,
};

enum ctest_support {
    CTEST_HONOURED,
    CTEST_HARMLESS, /**< Of no consequence. */
    CTEST_UNSUPPORTED,
};

/** The work that a setting bears on, as bits. */
enum ctest_work {
    CTEST_TESTING = 1 << 0,
    CTEST_MEMCHECK = 1 << 1,
    CTEST_PULLING = 1 << 2,
    CTEST_BUILDING = 1 << 3,
    CTEST_COVERAGE = 1 << 4,
    CTEST_SUBMITTING = 1 << 5,
};

struct ctest_row {
    enum ctest_support support;
    /** Separated by blanks. Of a preset's field, "*.name" stands for any kind of preset. */
    const char *names;
    const char *remark; /**< For the manual; if it is not supported, also for the warning. */
    /* If it is not supported. */
    unsigned work;     /**< It is named only to one who does that work; 0 is any. */
    const char *usual; /**< A pattern for fnmatch(FNM_EXTMATCH): the values that ask for nothing. */
};

struct ctest_section {
    const char *title;
    const struct ctest_row *rows; /**< Ended by one without names. */
};

extern const struct ctest_section CTEST_SUPPORT[CTEST_KINDS];

/** NULL if the name is not known. */
const struct ctest_row *ctest_support_find(enum ctest_kind kind, const char *name);

/** Adds the setting to `ignored` if it is not supported, or not known. */
void ctest_support_note(struct arena *arena, ignored_list *ignored, enum ctest_kind kind,
                        const char *name, const char *place);

/** Whether `value` asks for something that bears on the `work`, if it is not honoured. */
bool ctest_support_matters(enum ctest_kind kind, const char *name, const char *value,
                           unsigned work);

/** Notes the CTEST_* variables of tare's own environment. */
void ctest_support_note_environment(struct arena *arena, bool as_ctest, ignored_list *ignored);

string_list ctest_row_names(struct arena *arena, const struct ctest_row *row);

/** Appends the table as the manual's page of it. */
void ctest_support_write_page(struct buffer *page);
