#include "report/html/page.h"

#include "base/escape.h"
#include "base/list.h"

#include <sha2.h>

extern const char page_html[], page_css[], timeline_css[], dom_js[], format_js[], model_js[],
    charts_js[], overview_js[], build_js[], bench_js[], table_js[], lanes_js[], length_js[],
    timeline_js[], detail_js[], source_js[], listing_js[], files_js[], values_js[], main_js[];

static void add_script(struct buffer *out) {
    const char *const files[] = {dom_js,    format_js,  model_js, charts_js, overview_js, build_js,
                                 bench_js,  table_js,   lanes_js, length_js, timeline_js, detail_js,
                                 source_js, listing_js, files_js, values_js, main_js};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        buffer_add(out, files[i]);
    }
}

/* A browser hashes the text after it has turned CRLF, as a checkout may have it, into LF. */
static void add_hash(struct buffer *out, struct slice text) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t digest[SHA256_DIGEST_LENGTH + 1] = {0};
    SHA2_CTX context;
    SHA256Init(&context);
    for (size_t i = 0; i < text.length; i++) {
        SHA256Update(&context, (const uint8_t *)&text.data[i], text.data[i] != '\r');
    }
    SHA256Final(digest, &context);
    buffer_add(out, "sha256-");
    for (size_t bit = 0; bit < 8 * SHA256_DIGEST_LENGTH; bit += 6) {
        unsigned pair = (unsigned)digest[bit / 8] << 8 | digest[bit / 8 + 1];
        buffer_put(out, DIGITS[pair >> (10 - bit % 8) & 63]);
    }
    buffer_put(out, '=');
}

const char *html_page_open(struct buffer *out, const char *headline) {
    struct buffer script = {0};
    add_script(&script);
    struct buffer style = {0};
    buffer_add(&style, page_css);
    buffer_add(&style, timeline_css);
    struct slice rest = slice_of(page_html);
    while (rest.length && !slice_take(&rest, "{{data}}")) {
        if (slice_take(&rest, "{{style}}")) {
            buffer_append(out, style.data, style.length);
        } else if (slice_take(&rest, "{{style hash}}")) {
            add_hash(out, buffer_slice(&style));
        } else if (slice_take(&rest, "{{script}}")) {
            buffer_append(out, script.data, script.length);
        } else if (slice_take(&rest, "{{script hash}}")) {
            add_hash(out, buffer_slice(&script));
        } else if (slice_take(&rest, "{{headline}}")) {
            escape_xml_attribute(out, slice_of(headline));
        } else {
            buffer_put(out, rest.data[0]);
            rest = slice_from(rest, 1);
        }
    }
    buffer_destroy(&script);
    buffer_destroy(&style);
    return rest.data;
}

/* JSON has a "<" only within strings. */
void html_page_move_json(struct buffer *out, struct buffer *json) {
    for (struct slice rest = buffer_slice(json); rest.length;) {
        const char *bracket = memchr(rest.data, '<', rest.length);
        size_t plain = bracket ? (size_t)(bracket - rest.data) : rest.length;
        buffer_append(out, rest.data, plain);
        buffer_add(out, bracket ? "\\u003c" : "");
        rest = slice_from(rest, plain + (bracket != NULL));
    }
    json->length = 0;
}
