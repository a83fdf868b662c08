/* What the ways back to a stored run share. For inherit.c and inherit_rerun.c. */
#pragma once

#include "base/shell.h"
#include "base/text.h"
#include "cli/options/inherit.h"
#include "cli/options/overlay.h"
#include "drivers/run/earlier_run.h"

struct inheritance {
    struct driver *driver;
    struct arena *arena;
    struct inherit_tables tables;
    option_table table; /**< That of the request's own command. */
    struct request *request;
    struct command_line typed;
    string_list withheld; /**< Of all the stored requests that were read. */
    struct error *err;
};

const char *inherit_quote(struct arena *arena, given_list uses);

/** The row of `table` that has the name and the field of `option`, or NULL. */
const struct option *inherit_find_twin(option_table table, const struct option *option);

/** The run's request, without what was for that run alone, and good in the current folder. */
bool inherit_read(struct inheritance *in, const struct run *run, enum way way,
                  struct command_line *line);

/** Makes the request that of `line` with the typed options over it. */
bool inherit_adopt(struct inheritance *in, struct command_line line);

bool inherit_has_typed(const struct inheritance *in, size_t offset);

/** Takes the run's own baseline and order; with `also_typed`, even over typed ones. */
void inherit_pin(struct inheritance *in, const struct run *run, bool also_typed);

/** Fails if a word for the project, typed in `folder`, may be a path from there. */
bool inherit_check_project_paths(const struct inheritance *in, string_list words,
                                 const char *folder, const char *other);

/** --rerun-failed. `is_settled` if the request is that of a stored run already. */
bool inherit_rerun(struct inheritance *in, bool is_settled);
