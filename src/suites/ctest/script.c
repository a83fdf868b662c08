#include "suites/ctest/script.h"

#include "base/table.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"
#include "os/text_file.h"
#include "suites/ctest/cmake_syntax.h"

#include <ctype.h>

enum {
    LARGEST_FILE = 1 << 30,
    DEEPEST_FILE = 200,
    MOST_FILES = 1000 * 1000,
    LARGEST_EXPANSION = 256 << 20,
    REREADING_COST = 4096,
};

struct interpreter {
    struct ctest_script *script;
    struct arena arena;
    struct table variables;
    struct table matches; /**< From "pattern\nsubject" to a bool. */
    struct table seen;    /**< The files that have been read. */
    size_t depth;
    size_t files;
    size_t expanded; /**< Bytes that have come out of variables. */
    size_t reread;   /**< The same for files that were read again. */
    bool placed;     /**< The error already names its file and line. */
    struct error *err;
};

/** The reading of one file. */
struct frame {
    struct arena scratch; /**< Emptied after each command. */
    const char *path;
    const char *folder;
    size_t open_ifs;
    size_t idle_from; /**< Commands are not run from this depth of ifs on; 0 while they are. */
    bool branch_taken;
};

static bool read_file(struct interpreter *in, const char *path, const char *folder);

static bool beyond(struct interpreter *in, const char *what) {
    in->script->beyond = true;
    return FAIL(in->err, "%s", what);
}

static const char *variable(struct interpreter *in, struct frame *frame, const char *name) {
    if (strcmp(name, "CMAKE_CURRENT_LIST_FILE") == 0) {
        return frame->path;
    }
    if (strcmp(name, "CMAKE_CURRENT_LIST_DIR") == 0) {
        return path_folder(&frame->scratch, frame->path);
    }
    return table_get(&in->variables, name);
}

static bool expand_variable(struct interpreter *in, struct frame *frame, struct slice *text,
                            struct buffer *out) {
    const char *end = memchr(text->data, '}', text->length);
    size_t length = end ? (size_t)(end - text->data) : 0;
    const char *name = arena_copy(&frame->scratch, text->data, length);
    const char *value = variable(in, frame, name);
    if (!value) {
        return beyond(in, arena_format(&frame->scratch, "the variable ${%.80s}", name));
    }
    in->expanded += cmake_list_cost(slice_of(value));
    if (in->expanded > LARGEST_EXPANSION) {
        return FAIL(in->err, "variables expand to more than the limit of 256 MiB");
    }
    buffer_add(out, value);
    *text = slice_from(*text, length + 1);
    return true;
}

static bool expand_escape(struct interpreter *in, struct slice *text, struct buffer *out) {
    char letter = (char)(text->length ? text->data[0] : '0');
    if (letter == 'n' || letter == 't' || letter == 'r') {
        buffer_add(out, letter == 'n' ? "\n" : letter == 't' ? "\t" : "\r");
    } else if (isalnum((unsigned char)letter)) {
        return beyond(in, "an unknown escape");
    } else if (letter != '\n') {
        buffer_add(out, letter == ';' ? "\\" : "");
        buffer_put(out, letter);
    }
    *text = slice_from(*text, 1);
    return true;
}

/* Some versions of ctest expand @NAME@ and some do not, so only the one at hand can tell. */
static bool has_at_variable(struct slice text) {
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memchr(at, '@', (size_t)(end - at)));) {
        const char *name = ++at;
        at += text_name_length((struct slice){at, (size_t)(end - at)});
        if (at > name && at < end && *at == '@') {
            return true;
        }
    }
    return false;
}

static bool expand(struct interpreter *in, struct frame *frame, struct cmake_argument argument,
                   const char **value) {
    struct slice text = argument.text;
    bool is_literal = argument.quoting == CMAKE_BRACKETED;
    if (!is_literal && has_at_variable(text)) {
        return beyond(in, "an argument with @NAME@");
    }
    if (is_literal || !text_has_any(text, STRINGS("\\", "$"))) {
        *value = arena_copy(&frame->scratch, text.data, text.length);
        return true;
    }
    struct buffer out = {0};
    bool ok = true;
    while (ok && text.length) {
        if (slice_take(&text, "\\")) {
            ok = expand_escape(in, &text, &out);
        } else if (slice_take(&text, "${")) {
            ok = expand_variable(in, frame, &text, &out);
        } else if (slice_take(&text, "$ENV{") || slice_take(&text, "$CACHE{")) {
            ok = beyond(in, "$ENV{} or $CACHE{}");
        } else {
            buffer_put(&out, text.data[0]);
            text = slice_from(text, 1);
        }
    }
    *value = buffer_finish(&out, &frame->scratch);
    return ok;
}

static bool evaluate(struct interpreter *in, struct frame *frame,
                     const struct cmake_command *command, string_list *values) {
    if (command->unusual) {
        return beyond(in, "nested parentheses, or quotes inside an argument");
    }
    for (size_t i = 0; i < command->arguments.count; i++) {
        const char *value = NULL;
        if (!expand(in, frame, command->arguments.items[i], &value)) {
            return false;
        }
        if (command->arguments.items[i].quoting == CMAKE_UNQUOTED) {
            cmake_split_list(&frame->scratch, value, values);
        } else {
            LIST_PUSH(&frame->scratch, values, value);
        }
    }
    return true;
}

/* A multi-config tree asks the same few questions once for every test. */
static bool matches(struct interpreter *in, struct frame *frame, const char *subject,
                    const char *pattern, bool *truth) {
    const char *key = arena_format(&frame->scratch, "%zu %s%s", strlen(pattern), pattern, subject);
    bool *known = table_get(&in->matches, key);
    if (!known) {
        struct regex *regex = regex_compile(pattern, REGEX_CMAKE, in->err);
        enum regex_answer answer = regex ? regex_search(regex, slice_of(subject)) : REGEX_GAVE_UP;
        regex_free(regex);
        if (answer == REGEX_GAVE_UP) {
            return beyond(in, "an unusual pattern");
        }
        known = ARENA_NEW(&in->arena, bool, 1);
        *known = answer == REGEX_FOUND;
        table_put(&in->matches, arena_string(&in->arena, key), known);
    }
    *truth = *known;
    return true;
}

static bool test_condition(struct interpreter *in, struct frame *frame,
                           const struct cmake_command *command, bool *truth) {
    string_list words = {0};
    if (!evaluate(in, frame, command, &words)) {
        return false;
    }
    bool negated = words.count && strcmp(words.items[0], "NOT") == 0;
    const char **word = negated ? words.items + 1 : words.items;
    size_t count = words.count - negated;
    const char *configuration = in->script->configuration;
    if (count == 2 && strcmp(word[0], "EXISTS") == 0) {
        *truth = word[1][0] && path_exists(path_join(&frame->scratch, frame->folder, word[1]));
    } else if (count == 3 && strcmp(word[1], "MATCHES") == 0 &&
               (strcmp(word[0], "CTEST_CONFIGURATION_TYPE") == 0 ||
                strcmp(word[0], configuration) == 0)) {
        const char *named = table_get(&in->variables, word[0]);
        if (!matches(in, frame, named ? named : word[0], word[2], truth)) {
            return false;
        }
    } else {
        return beyond(in, "this kind of condition");
    }
    *truth = *truth != negated;
    return true;
}

static bool run_branch(struct interpreter *in, struct frame *frame,
                       const struct cmake_command *command) {
    bool opens = strcmp(command->name, "if") == 0;
    if (!opens && !frame->open_ifs) {
        return FAIL(in->err, "%s() has no if()", command->name);
    }
    if (strcmp(command->name, "endif") == 0) {
        frame->idle_from = frame->idle_from == frame->open_ifs ? 0 : frame->idle_from;
        frame->open_ifs--;
        return true;
    }
    frame->open_ifs += opens;
    if (!frame->idle_from) {
        frame->idle_from = frame->open_ifs;
        frame->branch_taken = !opens;
    }
    if (frame->idle_from != frame->open_ifs || frame->branch_taken) {
        return true;
    }
    bool truth = true;
    if (strcmp(command->name, "else") != 0 && !test_condition(in, frame, command, &truth)) {
        return false;
    }
    frame->idle_from = truth ? 0 : frame->idle_from;
    return true;
}

static bool run_set(struct interpreter *in, string_list arguments) {
    if (!arguments.count || strchr(arguments.items[0], '{') ||
        strings_contain(arguments, "CACHE") || strings_contain(arguments, "PARENT_SCOPE")) {
        return beyond(in, "this form of set()");
    }
    string_list values = {arguments.items + 1, arguments.count - 1};
    table_put(&in->variables, arena_string(&in->arena, arguments.items[0]),
              strings_join(&in->arena, values, ";"));
    return true;
}

/* Like ctest, this passes over a folder that is missing or has no tests. */
static bool run_subdirs(struct interpreter *in, struct frame *frame, string_list arguments) {
    bool ok = true;
    for (size_t i = 0; ok && i < arguments.count; i++) {
        const char *folder = path_tidy(
            in->script->arena, path_join(&frame->scratch, frame->folder, arguments.items[i]));
        const char *path = path_join(&frame->scratch, folder, "CTestTestfile.cmake");
        path = path_exists(path) ? path : path_join(&frame->scratch, folder, "DartTestfile.txt");
        ok = !path_exists(path) || read_file(in, path, folder);
    }
    return ok;
}

static bool is_one_of(const char *name, const char *one, const char *other) {
    return strcmp(name, one) == 0 || strcmp(name, other) == 0;
}

static bool run_command(struct interpreter *in, struct frame *frame,
                        const struct cmake_command *command) {
    const char *name = command->name;
    if (is_one_of(name, "if", "elseif") || is_one_of(name, "else", "endif")) {
        return run_branch(in, frame, command);
    }
    if (frame->idle_from) {
        return true;
    }
    string_list arguments = {0};
    if (!evaluate(in, frame, command, &arguments)) {
        return false;
    }
    if (is_one_of(name, "add_test", "set_tests_properties") ||
        strcmp(name, "set_directory_properties") == 0) {
        struct ctest_call call = {name, arguments, frame->folder};
        return in->script->on_call(in->script->context, &call, in->err);
    }
    if (strcmp(name, "set") == 0) {
        return run_set(in, arguments);
    }
    if (strcmp(name, "subdirs") == 0) {
        return run_subdirs(in, frame, arguments);
    }
    if (strcmp(name, "include") == 0 && arguments.count == 1 && arguments.items[0][0] == '/') {
        return read_file(in, arguments.items[0], frame->folder);
    }
    return beyond(in, arena_format(&frame->scratch, "this use of %.80s()", name));
}

static void drop_returns(struct buffer *text) {
    if (!text->length || !memchr(text->data, '\r', text->length)) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i] != '\r' || i + 1 == text->length || text->data[i + 1] != '\n') {
            text->data[kept++] = text->data[i];
        }
    }
    text->length = kept;
}

/* To CMake such a file is one line, so a comment at its top hides all of its tests. */
static bool check_line_ends(struct slice text, const char *path, struct error *err) {
    return !text.length || memchr(text.data, '\n', text.length) ||
           !memchr(text.data, '\r', text.length - 1) ||
           FAIL(err,
                "%s: its lines end with CR alone, which CMake does not read; save it with LF or "
                "CRLF",
                path);
}

/* Thirty files that each include the next one twice would take days. */
static bool check_rereading(struct interpreter *in, const char *path, struct slice text) {
    if (!table_get(&in->seen, path)) {
        table_put(&in->seen, arena_string(&in->arena, path), in);
        return true;
    }
    in->reread += REREADING_COST + cmake_list_cost(text);
    return in->reread <= LARGEST_EXPANSION ||
           FAIL(in->err, "the files that are read again come to more than the limit of 256 MiB");
}

static bool run_text(struct interpreter *in, struct frame *frame, struct slice text) {
    struct cmake_parser parser = {text, 1};
    struct cmake_command command;
    bool ok = true;
    do {
        arena_reset(&frame->scratch);
        ok = cmake_next_command(&parser, &frame->scratch, &command, in->err) &&
             (!command.name || run_command(in, frame, &command));
    } while (ok && command.name);
    ok = ok &&
         (!frame->open_ifs || FAIL(in->err, "the file ends inside an if(); was it cut short?"));
    if (!ok && !in->placed) {
        error_set_place(in->err, "%s:%zu", frame->path, command.line);
        in->placed = true;
    }
    return ok;
}

static bool read_file(struct interpreter *in, const char *path, const char *folder) {
    if (in->depth == DEEPEST_FILE) {
        return FAIL(in->err, "folders and includes nest deeper than the limit of %d", DEEPEST_FILE);
    }
    if (++in->files > MOST_FILES) {
        return FAIL(in->err, "the tree reads more than the limit of %d files", MOST_FILES);
    }
    struct buffer text = {0};
    struct frame frame = {.path = path, .folder = folder};
    in->depth++;
    bool ok = text_read_file(path, LARGEST_FILE, &text, in->err) &&
              check_line_ends(buffer_slice(&text), path, in->err) &&
              check_rereading(in, path, buffer_slice(&text));
    if (ok) {
        drop_returns(&text);
        ok = run_text(in, &frame, buffer_slice(&text));
    }
    in->depth--;
    arena_destroy(&frame.scratch);
    buffer_destroy(&text);
    return ok;
}

bool ctest_script_read(struct ctest_script *script, struct error *err) {
    struct interpreter in = {.script = script, .err = err};
    table_put(&in.variables, "CTEST_CONFIGURATION_TYPE",
              arena_string(&in.arena, script->configuration));
    for (size_t i = 0; i < script->wanted.count; i++) {
        table_put(&in.variables, script->wanted.items[i], arena_string(&in.arena, ""));
    }
    bool ok = read_file(&in, path_join(&in.arena, script->folder, script->file), script->folder);
    for (size_t i = 0; ok && i < script->wanted.count; i++) {
        const char *value = table_get(&in.variables, script->wanted.items[i]);
        LIST_PUSH(script->arena, &script->values, arena_string(script->arena, value));
    }
    table_destroy(&in.seen);
    table_destroy(&in.matches);
    table_destroy(&in.variables);
    arena_destroy(&in.arena);
    return ok;
}
