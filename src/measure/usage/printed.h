/* Finds the tags by which a test's output reports values, files and labels, as ctest knows them. A
 * keeper reads them into the result, and the CDash report cuts them from the output. */
#pragma once

#include "base/arena.h"
#include "base/slice.h"

enum {
    /** A longer one is plain text. */
    PRINTED_LONGEST_TAG = 1 << 20
};

enum printed_kind {
    PRINTED_MEASUREMENT, /**< <CTestMeasurement> or <DartMeasurement> */
    PRINTED_FILE,        /**< <CTestMeasurementFile> or <DartMeasurementFile> */
    PRINTED_LABEL,       /**< <CTestLabel> */
};

/** All of it points into the searched text. An attribute that is missing is empty. */
struct printed_tag {
    enum printed_kind kind;
    struct slice whole; /**< From the first "<" to the last ">". */
    struct slice name;  /**< Never empty for a measurement. */
    struct slice type;
    struct slice content;
};

/** Finds the first tag in `rest`, and moves `rest` past it. With none, returns false and leaves
 *  `rest` alone. Finding all the tags of a text takes time in proportion to its length. */
bool printed_next(struct slice *rest, struct printed_tag *tag);

/** What an attribute or a content says, as valid UTF-8: XML's references and CDATA are resolved. */
const char *printed_text(struct arena *arena, struct slice written);
