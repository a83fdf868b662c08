/* Outputs and text files as the content of elements, within a limit, for the writers of the parts.
 */
#pragma once

#include "report/cdash/content.h"

enum {
    EXCERPT_LARGEST = 8 << 20 /**< Of a log or a note. XML parsers stop at 10 MB. */
};

/** Text that is on its way into an element. Past its limit, the middle is left out, or the part
 *  that `truncation` names. */
struct excerpt {
    struct spool head;
    struct buffer tail;
    uint64_t limit;
    enum truncation truncation;
    bool is_as_ctest; /**< The cut has ctest's mark, which comes on top of the limit. */
    uint64_t length;  /**< Of all that was added. */
};

void excerpt_start(struct excerpt *excerpt, uint64_t limit);

void excerpt_add(struct excerpt *excerpt, struct slice text);

/** Whether the test printed CTEST_FULL_OUTPUT, to ask that none of its output be left out. */
bool excerpt_is_unwanted(struct dashboard *dashboard, const struct result *result);

/** Adds what a test or a stage printed, without the tags of its measurements. */
void excerpt_add_output(struct excerpt *excerpt, struct dashboard *dashboard,
                        const struct result *result);

void excerpt_add_file(struct excerpt *excerpt, struct dashboard *dashboard,
                      const struct attachment *file);

/** Writes the element, and destroys the excerpt. With `may_pack`, long text is compressed. */
void excerpt_finish(struct excerpt *excerpt, struct xml *xml, const char *name, bool may_pack);
