#include "suites/ctest/script.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"
#include "os/text_file.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/discovery.h"
#include "suites/ctest/settings.h"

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
    string_list names;      /**< Of those that the files have set. */
    struct table matches;   /**< From "pattern\nsubject" to a bool. */
    struct table seen;      /**< The files that have been read. */
    const char *build_type; /**< The tree's, or ""; NULL until it is needed. */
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
    const char *value = table_get(&in->variables, name);
    /* Projects add to these as if they had a value. */
    return value || !text_starts_with(name, "CTEST_CUSTOM_") ? value : "";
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

/* Without -C, ctest leaves out a test with CONFIGURATIONS Release, even of a tree built so. */
static bool note_if_built_for(struct interpreter *in, struct frame *frame, const char *pattern,
                              size_t line) {
    struct ctest_script *script = in->script;
    if (!in->build_type) {
        const char *type = ctest_read_cache(&in->arena, script->folder, "CMAKE_BUILD_TYPE");
        in->build_type = type ? type : "";
    }
    bool is_built_for = false;
    if (in->build_type[0] && !matches(in, frame, in->build_type, pattern, &is_built_for)) {
        return false;
    }
    if (is_built_for) {
        ignored_add(script->arena, &script->ignored,
                    arena_format(&frame->scratch, "CONFIGURATIONS %s", in->build_type),
                    arena_format(&frame->scratch, "%s:%zu", frame->path, line),
                    arena_format(&frame->scratch, "as in ctest, these tests run only with -C %s",
                                 in->build_type));
    }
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
        *truth = false;
        if (word[1][0] &&
            !path_probe(path_join(&frame->scratch, frame->folder, word[1]), truth, in->err)) {
            return false;
        }
    } else if (count == 3 && strcmp(word[1], "MATCHES") == 0 &&
               (strcmp(word[0], "CTEST_CONFIGURATION_TYPE") == 0 ||
                strcmp(word[0], configuration) == 0)) {
        const char *named = table_get(&in->variables, word[0]);
        if (!matches(in, frame, named ? named : word[0], word[2], truth) ||
            (!*truth && !negated && !configuration[0] &&
             !note_if_built_for(in, frame, word[2], command->line))) {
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

static void define(struct interpreter *in, const char *name, const char *value) {
    name = arena_string(&in->arena, name);
    if (!table_put(&in->variables, name, arena_string(&in->arena, value))) {
        LIST_PUSH(&in->arena, &in->names, name);
    }
}

static bool run_set(struct interpreter *in, struct frame *frame, string_list arguments) {
    if (!arguments.count || strchr(arguments.items[0], '{') ||
        strings_contain(arguments, "CACHE") || strings_contain(arguments, "PARENT_SCOPE")) {
        return beyond(in, "this form of set()");
    }
    string_list values = {arguments.items + 1, arguments.count - 1};
    define(in, arguments.items[0], strings_join(&frame->scratch, values, ";"));
    return true;
}

/* The GoogleTest module tidies its list of tests, which few projects go on to use. So the variable
 * is only forgotten, and a use of it takes ctest. */
static bool run_list(struct interpreter *in, string_list arguments) {
    if (arguments.count < 2 ||
        !strings_contain(STRINGS("TRANSFORM", "FILTER"), arguments.items[0]) ||
        text_starts_with(arguments.items[1], "CTEST_") ||
        strings_contain(arguments, "OUTPUT_VARIABLE")) {
        return beyond(in, "this use of list()");
    }
    table_put(&in->variables, arena_string(&in->arena, arguments.items[1]), NULL);
    return true;
}

static bool run_discovery(struct interpreter *in, struct frame *frame,
                          const struct ctest_call *call) {
    struct ctest_variable list;
    bool ok = ctest_discover(in->script, &frame->scratch, call, &list, in->err);
    if (ok && list.name) {
        define(in, list.name, list.value);
    }
    return ok;
}

bool ctest_script_enter(struct ctest_script *script, const char *folder, const char *place,
                        const char **path, struct error *err) {
    static const char *const names[] = {CTEST_TESTFILE, "DartTestfile.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool exists = false;
        *path = path_join(script->arena, folder, names[i]);
        if (!path_probe(*path, &exists, err) || exists) {
            return exists;
        }
    }
    *path = NULL;
    /* CMake makes every folder that it names, also one without tests. */
    if (!path_is_folder(folder)) {
        const char *below = path_below(script->folder, folder);
        ignored_add(script->arena, &script->ignored,
                    arena_format(script->arena, "subdirs(%s)", below ? below : folder), place,
                    "that folder is missing, with any tests that it had");
    }
    return true;
}

static bool run_subdirs(struct interpreter *in, struct frame *frame, string_list arguments,
                        size_t line) {
    const char *place = arena_format(&frame->scratch, "%s:%zu", frame->path, line);
    bool ok = true;
    for (size_t i = 0; ok && i < arguments.count; i++) {
        const char *folder = path_from(in->script->arena, frame->folder, arguments.items[i]);
        const char *path = NULL;
        ok = ctest_script_enter(in->script, folder, place, &path, in->err) &&
             (!path || read_file(in, path, folder));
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
    struct ctest_call call = {name, arguments, frame->folder, frame->path, command->line};
    if (in->script->on_call && (is_one_of(name, "add_test", "set_tests_properties") ||
                                strcmp(name, "set_directory_properties") == 0)) {
        return in->script->on_call(in->script->context, &call, in->err);
    }
    if (in->script->on_call && strcmp(name, "discover_tests") == 0) {
        return run_discovery(in, frame, &call);
    }
    if (is_one_of(name, "set", "list")) {
        return name[0] == 's' ? run_set(in, frame, arguments) : run_list(in, arguments);
    }
    if (strcmp(name, "subdirs") == 0) {
        return run_subdirs(in, frame, arguments, command->line);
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

void ctest_script_report(struct ctest_script *script, const char *name, const char *value) {
    struct arena *arena = script->arena;
    if (text_starts_with(name, "CTEST_") && strcmp(name, "CTEST_CONFIGURATION_TYPE") != 0) {
        LIST_PUSH(arena, &script->variables,
                  (struct ctest_variable){arena_string(arena, name), arena_string(arena, value)});
    }
}

static bool read_directly(struct ctest_script *script, struct error *err) {
    struct interpreter in = {.script = script, .err = err};
    table_put(&in.variables, "CTEST_CONFIGURATION_TYPE",
              arena_string(&in.arena, script->configuration));
    bool ok = read_file(&in, path_join(&in.arena, script->folder, script->file), script->folder);
    for (size_t i = 0; ok && i < in.names.count; i++) {
        const char *value = table_get(&in.variables, in.names.items[i]);
        ctest_script_report(script, in.names.items[i], value ? value : "");
    }
    table_destroy(&in.seen);
    table_destroy(&in.matches);
    table_destroy(&in.variables);
    arena_destroy(&in.arena);
    return ok;
}

bool ctest_script_evaluate(struct ctest_script *script, struct error *err) {
    bool ok = read_directly(script, err);
    if (ok || !script->beyond) {
        return ok;
    }
    if (script->on_restart) {
        script->on_restart(script->context);
    }
    const char *what = arena_string(script->arena, err->message);
    return ctest_script_hand_over(script, err) || FAIL_AT(err, "%s takes ctest to evaluate", what);
}
