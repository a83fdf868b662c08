/* What the files of the interpreter share. Nothing outside lua/ includes it. */
#pragma once

#include "base/list.h"
#include "base/slice.h"
#include "suites/lua/script.h"

#include <setjmp.h>
#include <sys/queue.h>

struct script_file {
    const char *path;
    struct slice text;
    /* The line last looked for, from 0, and where it starts: the next is seldom far. */
    int known_line;
    size_t known_offset;
};

struct script_place {
    size_t file;
    int line;
};

enum script_ending {
    SCRIPT_GOES_ON,
    SCRIPT_STOPPED,
    SCRIPT_FAILED, /**< As `failure` says. */
    SCRIPT_OUT_OF_TIME,
    SCRIPT_OUT_OF_MEMORY,
    SCRIPT_INTERRUPTED,
};

struct script {
    lua_State *lua;
    struct arena *arena;
    void *context;
    LIST(struct script_file) files;
    bool has_many_chunks;
    struct script_place last; /**< The last line of a file that was started. */

    TAILQ_HEAD(, script_block) blocks; /**< All of Lua's memory. */
    size_t memory;
    size_t printed;
    bool in_host; /**< tare's own code is running, and must not be abandoned. */
    double started;
    double cpu_started;

    lua_CFunction body;
    int status;
    jmp_buf exit;
    enum script_ending ending;
    const char *failure;
};

struct script *script_of(lua_State *lua);

/** Takes from Lua's libraries what reaches outside, and makes the rest repeatable. */
void script_open_libraries(lua_State *lua);

/** Finds the file of a chunk. False for one that load() made of a string. */
bool script_file_of(const struct script *script, const char *chunk, size_t *file);

/** Lua's message, with the files' paths, and with a place in front if it had none. */
const char *script_explain(struct script *script, const char *message);

const char *script_place_text(struct script *script, struct script_place place);
