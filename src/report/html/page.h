/* Puts the files of page/ together for the HTML report, under a policy that lets nothing else run
 * or load. */
#pragma once

#include "base/buffer.h"

/** Appends the page up to where its data goes, and returns the rest of it. `headline` is what a
 *  viewer that runs no scripts shows. */
const char *html_page_open(struct buffer *out, const char *headline);

/** Appends `json` in a form that cannot end its <script> element, and empties it. */
void html_page_move_json(struct buffer *out, struct buffer *json);
