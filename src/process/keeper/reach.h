/* Tells from a command's words whether its work is done by processes below it, which are the only
 * ones that a keeper can measure. For ranks.c, and for machine/ when it tries a launcher. */
#pragma once

#include "base/list.h"

enum reach {
    REACH_HERE,      /**< mpirun or mpiexec, with no sign of other hosts. */
    REACH_UNKNOWN,   /**< No program that is known here. */
    REACH_ANYWHERE,  /**< It may hand work to other hosts or a daemon, which need not see tare. */
    REACH_SCHEDULER, /**< A cluster's daemons start the ranks, on nodes that share its files. */
};

/** `words` are those of a launcher, or a whole command. `env`, `timeout` and the like may come
 *  first, and the text of `sh -c` is searched. */
enum reach reach_of(string_list words);
