/* What an attempt waited for, and what it then kept from others. plan/ says the first, the engine
 * the second, and the page explains a run's length by both. */
#pragma once

#include "base/list.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_SLOT,
    WAIT_LOCK,
    WAIT_DEVICE,
    WAIT_CORES, /**< To be pinned to. */
    WAIT_NODES, /**< Whole ones, for its ranks. */
    WAIT_FIXTURE,
    WAIT_FIXTURE_USERS, /**< It cleans up after them. */
    WAIT_DEPENDENCY,
    WAIT_SERIAL, /**< It, or the test before it, is declared to run alone. */
    WAIT_TIMING, /**< It, or the test before it, runs alone since it is timed. */
    WAIT_BATCH,  /**< What runs next of a program's cases hung on an earlier process of it. */
    WAIT_LOAD,   /**< The machine's load, or make's job server. */
    WAIT_KINDS,
};

/** The last thing that a test lacked before it started. */
struct wait {
    enum wait_kind kind;
    const char *subject; /**< The lock, the fixture or the type of device; else NULL. */
    const char *test;    /**< The one whose end let it start, or NULL. */
};

struct holding {
    unsigned slots;       /**< Job slots, if more than one; else 0. */
    enum wait_kind alone; /**< WAIT_SERIAL or WAIT_TIMING, if that is why it has them all. */
    string_list locks;
    string_list devices; /**< Each as its type, a blank and its id. */
    string_list nodes;   /**< If it has several, each of them whole. */
};

/** What a node had to offer. */
struct capacity {
    const char *host;
    unsigned slots;
    string_list devices; /**< As in `struct holding`. */
};

typedef LIST(struct capacity) capacity_list;
