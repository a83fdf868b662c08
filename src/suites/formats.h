/* The table of suite formats. A format is a row here and a folder of suites/; nothing else names
 * one. reader.c asks the rows which of them a PATH is, and `tare init` what they find in a folder.
 */
#pragma once

#include "suites/draft.h"
#include "suites/reader.h"

/** `fits` and `read` are required, and one of `mark` and `unmet`. */
struct suite_format {
    bool (*fits)(struct arena *arena, const char *path, const struct reader_options *options);
    /** Adds the tests of `suite`. None at all is an error, unless the options allow it. */
    bool (*read)(struct catalog *catalog, struct suite *suite, const struct reader_options *options,
                 struct error *err);
    /** After all suites are read: fails if a flag for this format was given and has no effect. */
    bool (*check_flags)(const struct catalog *catalog, const struct reader_options *options,
                        struct error *err);

    /* For the message when no format fits. */
    const char *mark;  /**< Follows "it is no folder with". */
    const char *unmet; /**< Follows "and", for a format that no file marks. */
    /** Appends "; " and what to try instead of `folder`, if it knows of something. */
    void (*advise)(struct arena *arena, const char *folder, struct buffer *message);

    /* For `tare init`; both or neither. */
    bool (*is_test_file)(const char *path);
    /** Writes the lines of a tare.lua for those `files`, which are relative to the draft's folder
     *  and may be none. */
    bool (*draft)(struct draft *draft, string_list files, struct error *err);
};

/** The first that fits a PATH reads it. */
extern const struct suite_format suite_formats[];
extern const size_t suite_format_count;
