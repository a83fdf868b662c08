/* The files of a run as the content of elements, for the writers of the parts. A file that is gone
 * gets a warning. */
#pragma once

#include "report/cdash/dashboard.h"

typedef bool content_visitor(void *context, struct slice piece, struct error *err);

/** Whether `path` is a plain file in some run's folder. */
bool content_is_in_run(struct arena *arena, const char *path);

/** Hands `visit` the first `size` bytes of a file, in pieces. */
void content_visit(struct dashboard *dashboard, const char *path, uint64_t size,
                   content_visitor *visit, void *context);

/** Whether the file can be sent. If not, the dashboard is warned. */
bool content_is_there(struct dashboard *dashboard, const struct attachment *file);

/** The files with that role that are there; of those with one name and content, the first. */
attachment_list content_distinct_files(struct dashboard *dashboard, enum attachment_role role);

/** Writes a file as base64. */
void content_write_file(struct dashboard *dashboard, const struct attachment *file);

/** Writes base64 of a .tar.gz that holds the file. */
void content_write_archive(struct dashboard *dashboard, const struct attachment *file);
