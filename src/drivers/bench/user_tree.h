/* Finds out how the user has configured their own build folder, so that `tare bench --against` and
 * `tare bisect` build each commit in the same way. That folder is only read. */
#pragma once

#include "drivers/bench/checkout.h"
#include "drivers/driver.h"
#include "suites/project/project.h"

/** A zeroed one has nothing to pass on. */
struct user_tree {
    const char *folder;
    const char *source;
    const char *type;      /**< NULL if it has none, or the request has its own. */
    const char *generator; /**< Likewise. */
    string_list defines;   /**< VAR:TYPE=VALUE, where it differs from the project's defaults. */
};

/** Finds the tree of the checkout's source, if there is one and the request leaves room for it. To
 *  learn the defaults it configures `sample`, which is that source or a copy. */
bool user_tree_read(struct user_tree *tree, struct driver *driver, const struct request *request,
                    struct checkout *checkout, const char *sample, struct error *err);

/** Gives a loaded project the defines that neither its file nor the command line has set. */
void user_tree_complete(const struct user_tree *tree, struct arena *arena, struct project *project);
