/* A script's files, and places in them. */
#include "base/table.h"
#include "base/text.h"
#include "os/text_file.h"
#include "suites/lua/state.h"

#include <stdlib.h>

/* Lua cuts a long path short in its messages, so it is told only a number: <file 0>. */
static const char TAG[] = "<file ";

/** Reads a tag that starts `text`, and returns what follows it; or NULL. */
static const char *read_tag(const struct script *script, const char *text, size_t *file) {
    if (strncmp(text, TAG, strlen(TAG)) != 0) {
        return NULL;
    }
    char *end = NULL;
    size_t number = strtoul(text + strlen(TAG), &end, 10);
    if (*end != '>' || number >= script->files.count) {
        return NULL;
    }
    *file = number;
    return end + 1;
}

bool script_file_of(const struct script *script, const char *chunk, size_t *file) {
    return chunk[0] == '=' && read_tag(script, chunk + 1, file);
}

const char *script_place_text(struct script *script, struct script_place place) {
    const char *path = script->files.count ? script->files.items[place.file].path : "Lua";
    return place.line > 0 ? arena_format(script->arena, "%s:%d", path, place.line) : path;
}

static bool starts_with_path(const struct script *script, struct slice message) {
    for (size_t i = 0; i < script->files.count; i++) {
        struct slice rest = message;
        if (slice_take(&rest, script->files.items[i].path) && slice_take(&rest, ":")) {
            return true;
        }
    }
    return false;
}

const char *script_explain(struct script *script, const char *message) {
    struct buffer text = {0};
    while (*message && text.length < sizeof(struct error)) {
        size_t file = 0;
        const char *rest = read_tag(script, message, &file);
        if (rest) {
            buffer_add(&text, script->files.items[file].path);
        } else {
            buffer_put(&text, *message);
        }
        message = rest ? rest : message + 1;
    }
    message = buffer_finish(&text, script->arena);
    return !script->last.line || starts_with_path(script, slice_of(message))
               ? message
               : arena_format(script->arena, "%s: %s", script_place_text(script, script->last),
                              message);
}

/** Whether `text` starts with `key =`, or with the same of a key in quotes and brackets. */
static bool sets_key(struct slice text, const char *key) {
    if (!slice_take(&text, key)) {
        return false;
    }
    if (!slice_take(&text, "\"]")) {
        slice_take(&text, "']");
    }
    text = text_trim(text);
    return slice_take(&text, "=") && !slice_take(&text, "=");
}

/** The text from the start of a line on. */
static struct slice seek_line(struct script_file *file, int number) {
    bool is_ahead = number > file->known_line;
    struct slice rest = slice_from(file->text, is_ahead ? file->known_offset : 0);
    struct slice line;
    file->known_line = is_ahead ? file->known_line : 0;
    while (file->known_line + 1 < number && text_next_line(&rest, &line)) {
        file->known_line++;
    }
    file->known_offset = file->text.length - rest.length;
    return rest;
}

/* Lua knows only the line on which a call starts. The call ends with its brackets. */
static int find_key(struct slice text, int first_line, const char *key) {
    long depth = 0;
    struct slice line;
    for (int number = first_line;
         (number == first_line || depth > 0) && text_next_line(&text, &line); number++) {
        for (size_t i = 0; i < line.length; i++) {
            char byte = line.data[i];
            if ((!i || !text_name_length((struct slice){line.data + i - 1, 1})) &&
                sets_key(slice_from(line, i), key)) {
                return number;
            }
            depth += (byte == '{' || byte == '(') - (byte == '}' || byte == ')');
        }
    }
    return first_line;
}

const char *script_place(lua_State *lua, const char *key) {
    struct script *script = script_of(lua);
    struct script_place place = script->last;
    lua_Debug where;
    for (int level = 1; lua_getstack(lua, level, &where); level++) {
        if (lua_getinfo(lua, "Sl", &where) && script_file_of(script, where.source, &place.file)) {
            place.line = where.currentline;
            break;
        }
    }
    if (key && key[0] && script->files.count) {
        place.line =
            find_key(seek_line(&script->files.items[place.file], place.line), place.line, key);
    }
    return script_place_text(script, place);
}

static struct slice read_text(lua_State *lua, const char *path) {
    struct buffer text = {0};
    struct error err;
    if (!text_read_with_nuls(path, SCRIPT_LARGEST_FILE, &text, &err)) {
        buffer_destroy(&text);
        lua_pushstring(lua, err.message);
        lua_error(lua);
    }
    size_t length = text.length;
    struct slice kept = {buffer_finish(&text, script_arena(lua)), length};
    script_charge(lua, length + strlen(path) + sizeof(struct script_file));
    return kept;
}

/** Adds to the syntax error atop the stack, in which Lua spells a byte that is not ASCII <\194>. */
static void explain_stray_byte(lua_State *lua, struct script_file *file) {
    const char *message = lua_tostring(lua, -1);
    const char *place = strstr(message, ">:");
    if (place && strstr(message, "near '<\\")) {
        struct slice rest = seek_line(file, (int)strtol(place + 2, NULL, 10));
        struct slice line = {0};
        text_next_line(&rest, &line);
        lua_pushfstring(lua, "%s%s", message, text_lookalike_hint(line));
    }
}

static int digest_piece(lua_State *lua, const void *bytes, size_t size, void *digest) {
    (void)lua;
    *(uint64_t *)digest = *(uint64_t *)digest * 31 + table_hash((struct slice){bytes, size});
    return 0;
}

/* A pattern in Latin-1 would never match what a program prints, and a fail pattern would then pass
 * everything. In a comment such a byte does no harm: the repaired text compiles to the same code as
 * the function atop the stack. */
static void check_encoding(lua_State *lua, const char *path, struct slice text) {
    if (text_is_utf8(text)) {
        return;
    }
    script_charge(lua, 3 * text.length);
    struct slice repaired = text_repair(script_arena(lua), text);
    uint64_t digests[2] = {0};
    lua_dump(lua, digest_piece, &digests[0], true);
    if (luaL_loadbufferx(lua, repaired.data, repaired.length, "", "t") == LUA_OK) {
        lua_dump(lua, digest_piece, &digests[1], true);
    }
    lua_pop(lua, 1);
    if (digests[0] != digests[1]) {
        size_t number = 1;
        for (struct slice line; text_next_line(&text, &line) && text_is_utf8(line);) {
            number++;
        }
        script_stop(
            lua,
            arena_format(script_arena(lua),
                         "%s:%zu: from here on, the file is not all UTF-8; save the file as UTF-8",
                         path, number));
    }
}

void script_do_file(lua_State *lua, const char *path) {
    struct script *script = script_of(lua);
    struct slice text = read_text(lua, path);
    const char *chunk = arena_format(script->arena, "=%s%zu>", TAG, script->files.count);
    script->has_many_chunks |= script->files.count > 0;
    LIST_PUSH(script->arena, &script->files,
              (struct script_file){.path = arena_string(script->arena, path), .text = text});
    if (text.data[0] == LUA_SIGNATURE[0]) {
        script_stop(
            lua, arena_format(script->arena, "%s:1: this is compiled Lua; give its source", path));
    }
    if (text.data[0] == '#') {
        text = slice_from(text, strcspn(text.data, "\r\n"));
    }
    struct error err;
    if (luaL_loadbufferx(lua, text.data, text.length, chunk, "t") != LUA_OK) {
        if (strncmp(lua_tostring(lua, -1), TAG, strlen(TAG)) != 0) {
            lua_pushfstring(lua, "%s: it is nested too deeply: %s", path, lua_tostring(lua, -1));
        } else if (!text_refuse_nul(text, path, &err)) {
            lua_pushstring(lua, err.message);
        } else {
            explain_stray_byte(lua, &script->files.items[script->files.count - 1]);
        }
        lua_error(lua);
    }
    check_encoding(lua, path, text);
    script_call(lua, 0, 1);
}
