/* Text as people save it: encodings, line ends and blanks. Every reader of a file calls it,
 * most of them through os/text_file.h. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"

/** Decodes the UTF-8 character that starts a non-empty `text`. Returns its length in bytes, or 0
 *  if those bytes are not UTF-8. */
size_t text_decode(struct slice text, uint32_t *character);

/** Appends `character` as UTF-8. */
void text_encode(struct buffer *out, uint32_t character);

bool text_is_utf8(struct slice text);

/** `text` itself if it is UTF-8; else a copy, ended by a NUL, with U+FFFD for each stray byte. */
struct slice text_repair(struct arena *arena, struct slice text);

/** The first `most` bytes of `text`, or up to three fewer, so that no character is split. */
struct slice text_head(struct slice text, size_t most);

/** `text` from the first whole character on, for one that was cut from a longer one. */
struct slice text_skip_fragment(struct slice text);

/** Turns the bytes of a file into text; the only place where that is done. A byte-order mark is
 *  dropped, and what it marks as UTF-16 is converted to UTF-8. Other bytes stay as they are, since
 * a path or a program's output need not be UTF-8. On failure, `text` has what came before the
 * fault. */
bool text_from_bytes(struct buffer *text, const char *name, struct error *err);

/** Fails, with the line and TEXT_NUL_CAUSE, if the file `name` has a NUL in its `text`. Binary
 * files have, and so has UTF-16 without a mark. */
bool text_refuse_nul(struct slice text, const char *name, struct error *err);

extern const char TEXT_NUL_CAUSE[];

/** Moves the next line from `rest` to `line`, without its LF, CRLF or CR. False at the end. */
bool text_next_line(struct slice *rest, struct slice *line);

/** For an error: "; it has a no-break space", if `text` has such a character that a web page or a
 *  word processor put in place of an ASCII one. Else "". */
const char *text_lookalike_hint(struct slice text);

bool text_is_blank(char byte);

/** Drops blanks at both ends. */
struct slice text_trim(struct slice text);

bool text_ends_with(const char *text, const char *suffix);

bool text_starts_with(const char *text, const char *prefix);
bool text_starts_with_any(const char *text, string_list prefixes);
bool text_has_any(struct slice text, string_list parts);

/** What follows the first `label` in `text`, or NULL. */
const char *text_after(const char *text, const char *label);

/** The length of the letters, digits and underscores that start `text`. */
size_t text_name_length(struct slice text);
