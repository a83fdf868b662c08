#include "store/load.h"

#include "base/suggest.h"
#include "base/text.h"
#include "model/run_kind.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/pickle.h"
#include "store/record_reader.h"
#include "store/store.h"

#include <limits.h>

static bool is_log(struct slice text) {
    struct slice line = slice_of("");
    while (!text_trim(line).length && text_next_line(&text, &line)) {
    }
    /* A report that is all on one line need not be parsed twice. */
    if (!memmem(line.data, line.length, "\"event\"", strlen("\"event\""))) {
        return false;
    }
    json_error_t syntax;
    json_t *first = record_parse(line, &syntax);
    bool has_event = json_object_get(first, "event") != NULL;
    json_decref(first);
    return has_event;
}

/** What a file is that is often given in place of a run, or NULL. */
static const char *recognise(struct slice text) {
    static const char *const kinds[][2] = {
        {"version https://git-lfs", "a pointer of Git LFS; `git lfs pull` fetches the file"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"<", "XML or HTML, which tare does not read back; give what --json wrote"},
        {"(lp", "a pickle of protocol 0; tare reads protocols 2 to 5"},
        {"]q", "a pickle of protocol 1; tare reads protocols 2 to 5"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (slice_take(&text, kinds[i][0])) {
            return kinds[i][1];
        }
    }
    return NULL;
}

bool load_bytes(struct buffer *bytes, const char *path, struct recording *recording,
                struct error *err) {
    if (bytes->length && bytes->data[0] == '\x80') {
        return load_pickle_bytes(buffer_slice(bytes), path, recording, err);
    }
    if (!text_from_bytes(bytes, path, err)) {
        return false;
    }
    struct slice text = buffer_slice(bytes);
    const char *kind = recognise(text);
    if (kind) {
        return FAIL(err, "%s is %s", path, kind);
    }
    return is_log(text)
               ? load_log_text(text, path, recording, err)
               : text_refuse_nul(text, path, err) && load_report_text(text, path, recording, err);
}

/** A pipe cannot be looked at first. */
static size_t limit_for(const char *path) {
    struct buffer start = {0};
    bool is_pickle = path_is_file(path) && file_read_start(path, 1, &start, ERROR_IGNORED) &&
                     start.length && start.data[0] == '\x80';
    buffer_destroy(&start);
    return is_pickle ? PICKLE_LARGEST : (size_t)2 << 30;
}

static bool load_file(const char *path, struct recording *recording, struct error *err) {
    if (path_is_folder(path)) {
        return load_log(path, recording, err);
    }
    struct buffer bytes = {0};
    bool ok =
        file_read(path, limit_for(path), &bytes, err) && load_bytes(&bytes, path, recording, err);
    buffer_destroy(&bytes);
    return ok;
}

/** How many runs "last" or "last~N" counts back; -1 for any other word. */
static long steps_back(const char *word) {
    uint64_t steps = 0;
    struct slice rest = slice_of(word);
    bool fits = slice_take(&rest, "last") &&
                (!rest.length ||
                 (slice_take(&rest, "~") && number_parse_whole(rest.data, INT_MAX, &steps)));
    return fits ? (long)steps : -1;
}

struct search {
    struct arena *arena;
    const char *word;
    string_list folders; /**< The newest first. */
    struct suggestion suggestion;
    const char *unreadable; /**< Why a log could not tell its name. */
};

static const char *find_named(struct search *search) {
    for (size_t i = 0; i < search->folders.count; i++) {
        struct run run;
        struct error err;
        if (!load_log_start(search->arena, search->folders.items[i], &run, &err)) {
            search->unreadable = arena_string(search->arena, err.message);
        } else if (run.name && strcmp(run.name, search->word) == 0) {
            return search->folders.items[i];
        } else if (run.name) {
            suggest_offer(&search->suggestion, run.name);
        }
    }
    return NULL;
}

static string_list find_by_id(const struct search *search) {
    string_list found = {0};
    for (size_t i = 0; store_looks_like_id(search->word) && i < search->folders.count; i++) {
        if (strncmp(path_name(search->folders.items[i]), search->word, strlen(search->word)) == 0) {
            LIST_PUSH(search->arena, &found, search->folders.items[i]);
        }
    }
    return found;
}

bool load_run(const char *store, const char *word, struct recording *recording, struct error *err) {
    struct arena *arena = &recording->arena;
    struct search search = {.arena = arena, .word = word, .suggestion = {.typed = word}};
    if (strchr(word, '/')) {
        return load_file(word, recording, err);
    }
    if (!store_list_runs(arena, store, &search.folders, err)) {
        return false;
    }
    size_t count = search.folders.count;
    long back = steps_back(word);
    if (back >= 0) {
        return (size_t)back < count ? load_log(search.folders.items[back], recording, err)
                                    : FAIL(err, "there is no run %s: %s holds %zu run%s", word,
                                           store, count, number_plural(count));
    }
    string_list found = find_by_id(&search);
    if (found.count > 1) {
        return FAIL(err, "the ids of %zu runs start with %s; `tare runs` lists them", found.count,
                    word);
    }
    const char *folder = found.count ? found.items[0] : find_named(&search);
    if (folder || path_exists(word)) {
        return folder ? load_log(folder, recording, err) : load_file(word, recording, err);
    }
    return FAIL(err, "there is no file %s, and no run with that id or name in %s%s%s%s", word,
                store, suggest_hint(arena, &search.suggestion, "; `tare runs` lists them"),
                search.unreadable ? "\nNot looked at: " : "",
                search.unreadable ? search.unreadable : "");
}

bool load_check_verdicts(const struct run *run, const char *word, struct error *err) {
    return !run->debugged ||
           FAIL(err,
                "%s was run under --debugger, which gives no verdict; `tare runs` lists the others",
                word);
}

bool load_reference(const char *store, const char *word, struct recording *recording,
                    struct error *err) {
    return load_run(store, word, recording, err) &&
           load_check_verdicts(&recording->run, word, err) &&
           (run_kind(&recording->run)->has_verdicts ||
            FAIL(err,
                 "%s is a bench, which does not say what failed before; "
                 "`tare runs` lists the others",
                 word));
}
