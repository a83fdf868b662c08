/* Files, measurements and defects that go with a result or a stage. Keepers and `tare ci`
 * collect them, and the store and the reports pass them on. */
#pragma once

#include "base/list.h"

enum attachment_role {
    ATTACHMENT_FILE,     /**< Belongs to one test, as with CTest's ATTACHED_FILES. */
    ATTACHMENT_NOTE,     /**< Text for the dashboard's notes. */
    ATTACHMENT_UPLOAD,   /**< A file to download from the dashboard. */
    ATTACHMENT_FINDINGS, /**< What a sanitizer or a memory checker reported. */
    ATTACHMENT_PROFILE,  /**< A profiler's text or table. */
    ATTACHMENT_COVERAGE, /**< Line counts, as store/coverage.h keeps them. */
    ATTACHMENT_SOURCES,  /**< The files that a stage's diagnostics name, in the same form. */
    ATTACHMENT_ROLES,
};

struct attachment {
    enum attachment_role role;
    const char *name; /**< For people: the name that the file had. */
    /** Absolute. In a test, where to find it; in a result or a stage, its copy in the run's folder.
     */
    const char *path;
    bool only_on_failure; /**< Only in a test. */
    const char *type;     /**< What a <CTestMeasurementFile> called it: "image/png"; or NULL. */
};

typedef LIST(struct attachment) attachment_list;

/** A value that a test printed as a tag or where a value pattern matches, or that it was given. */
struct measurement {
    const char *name;
    const char *type; /**< As CDash knows them: "numeric/double", "text/string". */
    const char *value;
    const char *unit;   /**< Or NULL. */
    const char *better; /**< A direction of model/value.h, or NULL. */
    const char *before; /**< Its value in the run's baseline, if it has moved since; else NULL. */
};

typedef LIST(struct measurement) measurement_list;

/** How often a sanitizer or a memory checker found one kind of defect. */
struct defect {
    const char *kind; /**< "Memory Leak", "heap-buffer-overflow". */
    size_t count;
};

typedef LIST(struct defect) defect_list;
