#include "report/cdash/xml.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/shell.h"
#include "os/file.h"

#include <inttypes.h>

void xml_init(struct xml *xml) {
    *xml = (struct xml){0};
    spool_init(&xml->spool, file_temporary_folder(), NULL);
}

void xml_destroy(struct xml *xml) {
    spool_destroy(&xml->spool);
    buffer_destroy(&xml->piece);
}

static void commit(struct xml *xml) {
    spool_append(&xml->spool, buffer_slice(&xml->piece));
    xml->piece.length = 0;
}

void xml_print(struct xml *xml, const char *format, ...) {
    BUFFER_FORMAT_ARGUMENTS(&xml->piece, format);
    commit(xml);
}

void xml_attribute(struct xml *xml, const char *name, const char *value) {
    buffer_format(&xml->piece, " %s=\"", name);
    escape_xml_attribute(&xml->piece, slice_of(value));
    xml_print(xml, "\"");
}

void xml_tag(struct xml *xml, const char *name, const char *end, ...) {
    va_list pairs;
    va_start(pairs, end);
    buffer_format(&xml->piece, "<%s", name);
    for (const char *key; (key = va_arg(pairs, const char *));) {
        const char *value = va_arg(pairs, const char *);
        if (value) {
            xml_attribute(xml, key, value);
        }
    }
    va_end(pairs);
    xml_print(xml, "%s", end);
}

void xml_text(struct xml *xml, struct slice text) {
    escape_xml_content(&xml->piece, text);
    commit(xml);
}

void xml_element(struct xml *xml, const char *name, const char *text) {
    xml_print(xml, "<%s>", name);
    xml_text(xml, slice_of(text ? text : ""));
    xml_print(xml, "</%s>\n", name);
}

void xml_number(struct xml *xml, const char *name, uint64_t number) {
    xml_print(xml, "<%s>%" PRIu64 "</%s>\n", name, number, name);
}

void xml_command(struct xml *xml, const char *name, string_list words) {
    struct buffer line = {0};
    shell_quote_all(&line, words);
    xml_element(xml, name, buffer_string(&line));
    buffer_destroy(&line);
}

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void add_base64(struct encoder *encoder, const unsigned char *bytes, size_t count) {
    struct buffer *piece = &encoder->xml->piece;
    char *out = buffer_reserve(piece, count * 2 + 1);
    for (size_t i = 0; i < count; i++) {
        encoder->bits = encoder->bits << 8 | bytes[i];
        for (encoder->bit_count += 8; encoder->bit_count >= 6;) {
            encoder->bit_count -= 6;
            *out++ = DIGITS[encoder->bits >> encoder->bit_count & 63];
        }
    }
    piece->length = (size_t)(out - piece->data);
    commit(encoder->xml);
}

void encoder_start(struct encoder *encoder, struct xml *xml, enum packing packing) {
    *encoder = (struct encoder){.xml = xml, .packing = packing};
    int window = packing == PACKING_GZIP ? MAX_WBITS + 16 : MAX_WBITS;
    if (packing != PACKING_NONE && deflateInit2(&encoder->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                                window, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        memory_require(NULL);
    }
}

static void compress_into(struct encoder *encoder, struct slice bytes, int flush) {
    unsigned char packed[16 * 1024];
    z_stream *stream = &encoder->stream;
    stream->next_in = (unsigned char *)bytes.data;
    stream->avail_in = (unsigned)bytes.length;
    do {
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        deflate(stream, flush);
        add_base64(encoder, packed, sizeof packed - stream->avail_out);
    } while (!stream->avail_out);
    stream->next_out = NULL;
}

void encoder_add(struct encoder *encoder, struct slice bytes) {
    if (encoder->packing == PACKING_NONE) {
        add_base64(encoder, (const unsigned char *)bytes.data, bytes.length);
    } else {
        compress_into(encoder, bytes, Z_NO_FLUSH);
    }
}

void encoder_finish(struct encoder *encoder) {
    if (encoder->packing != PACKING_NONE) {
        compress_into(encoder, slice_of(""), Z_FINISH);
        deflateEnd(&encoder->stream);
    }
    if (encoder->bit_count) {
        xml_print(encoder->xml, "%c%s", DIGITS[encoder->bits << (6 - encoder->bit_count) & 63],
                  encoder->bit_count == 2 ? "==" : "=");
    }
}
