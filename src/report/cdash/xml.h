/* XML for the writers of the parts. It goes to a spool, so that its size costs no memory. */
#pragma once

#include "base/list.h"
#include "os/spool.h"

#include <zlib.h>

/** Failures stick in the spool. */
struct xml {
    struct spool spool;
    struct buffer piece;
};

void xml_init(struct xml *xml);
void xml_destroy(struct xml *xml);

/** Appends markup, or numbers: nothing is escaped. */
void xml_print(struct xml *xml, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Appends a tag up to its `end`, such as ">\n", with the attributes that follow as pairs of a name
 *  and a value, and end with NULL. One whose value is NULL is left out. */
void xml_tag(struct xml *xml, const char *name, const char *end, ...) __attribute__((sentinel));

/** For a tag that has not been ended. */
void xml_attribute(struct xml *xml, const char *name, const char *value);

void xml_text(struct xml *xml, struct slice text);

/** Appends an element that holds `text`, and is empty if that is NULL. */
void xml_element(struct xml *xml, const char *name, const char *text);

void xml_number(struct xml *xml, const char *name, uint64_t number);

/** An element that holds a command line. */
void xml_command(struct xml *xml, const char *name, string_list words);

enum packing {
    PACKING_NONE,
    PACKING_ZLIB, /**< What CDash calls "gzip". */
    PACKING_GZIP,
};

/** Turns bytes, perhaps compressed, into the base64 content of an element. */
struct encoder {
    struct xml *xml;
    enum packing packing;
    z_stream stream;
    uint32_t bits;
    unsigned bit_count;
};

void encoder_start(struct encoder *encoder, struct xml *xml, enum packing packing);
void encoder_add(struct encoder *encoder, struct slice bytes);
void encoder_finish(struct encoder *encoder);
