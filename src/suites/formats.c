#include "suites/formats.h"

#include "suites/ctest/suite.h"
#include "suites/gherkin/files.h"
#include "suites/gherkin/suite.h"
#include "suites/header/header.h"
#include "suites/header/suite.h"
#include "suites/project/project.h"

/* Features that no project names get the Lua of an empty project for their step definitions. */
static bool read_features(struct catalog *catalog, struct suite *suite,
                          const struct reader_options *options, struct error *err) {
    struct step_source *steps = options->steps;
    steps = steps ? steps : project_open_steps(&catalog->arena, suite->folder, options);
    return gherkin_suite_read(catalog, suite, options, steps, err);
}

static bool project_fits(struct arena *arena, const char *path,
                         const struct reader_options *options) {
    return !options->as_ctest && project_suite_fits(arena, path, options);
}

const struct suite_format suite_formats[] = {
    {.fits = header_suite_fits,
     .read = header_suite_read,
     .unmet = "no --tool was given for a header suite",
     .is_test_file = header_is_in_file,
     .draft = header_draft},
    {.fits = project_fits,
     .read = project_suite_read,
     .check_flags = project_check_flags,
     .mark = "a tare.lua"},
    {.fits = ctest_suite_fits,
     .read = ctest_suite_read,
     .mark = "a " CTEST_TESTFILE,
     .advise = ctest_advise},
    {.fits = gherkin_suite_fits,
     .read = read_features,
     .check_flags = gherkin_check_flags,
     .mark = ".feature files",
     .is_test_file = files_is_feature,
     .draft = gherkin_draft},
};

const size_t suite_format_count = COUNT_OF(suite_formats);
