/* Turns any bytes into text that is only text in JSON, in XML, in Markdown and on a terminal, for
 * the log and the reports. JSON and XML are also harmless in the log of a CI job; see
 * base/job_log.h. */
#pragma once

#include "base/buffer.h"

/** Appends a JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void escape_json(struct buffer *out, struct slice text);

/** Appends valid UTF-8: each byte that is not part of a character is spelled \xNN. */
void escape_invalid(struct buffer *out, struct slice text);

/** Appends one line that is safe on a terminal: control characters are spelled \xNN too. */
void escape_line(struct buffer *out, struct slice text);

/** Like escape_line(), for a program's output: line ends become LF, tabs stay, and colour and
 *  cursor sequences are dropped. */
void escape_output(struct buffer *out, struct slice text);

/** escape_line(), made fit for an XML attribute. */
void escape_xml_attribute(struct buffer *out, struct slice text);

/** escape_output(), made fit for the content of an XML element. */
void escape_xml_content(struct buffer *out, struct slice text);

/** escape_line(), as a code span of Markdown. */
void escape_markdown_code(struct buffer *out, struct slice text, bool in_table);

/** Whether `character` can steer a terminal, reorder a line, or is barred from XML. */
bool escape_is_unsafe(uint32_t character);
