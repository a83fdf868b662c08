#include "drivers/bisect/journal.h"

#include "os/file.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "report/destination.h"
#include "store/record.h"
#include "store/record_reader.h"

static const size_t MOST_BYTES = (size_t)256 << 20;

#define FIELD_OWNER struct finding
static const struct field finding_fields[] = {
    {FIELD(STRING, "id", id), .flags = FIELD_NEEDED},
    {FIELD(STRING, "metric", metric)},
    {FIELD(COUNT, "state", state), .most = FINDING_WORSE},
    {FIELD(STRING, "text", text), .flags = FIELD_NEEDED},
    {FIELD(FLAG, "is_new", is_new)},
    {FIELD(AMOUNT, "low", low)},
    {FIELD(AMOUNT, "high", high)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct bisect_step
static const struct field bisect_step_fields[] = {
    {FIELD(STRING, "old", old), .flags = FIELD_NEEDED},
    {FIELD(STRING, "new", new), .flags = FIELD_NEEDED},
    {FIELD(FLAG, "confirms", confirms)},
    {FIELD(STRING, "run", run)},
    {FIELD(STRING, "obstacle", obstacle)},
    {FIELD_LIST(STRUCT, "findings", findings), .members = finding_fields},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct journal
static const struct field journal_fields[] = {
    {FIELD(STRING, "cwd", cwd), .flags = FIELD_NEEDED | FIELD_EXACT},
    {FIELD_LIST(STRING, "words", words), .flags = FIELD_NEEDED | FIELD_EXACT},
    {FIELD_LIST(STRING, "build", build), .flags = FIELD_EXACT},
    {FIELD_LIST(STRUCT, "steps", steps), .members = bisect_step_fields},
    {0},
};

static const char *journal_path(struct arena *arena, const char *store) {
    return path_join(arena, store, "cache/bisect/journal.json");
}

bool journal_parse(struct arena *arena, struct slice text, struct journal *journal,
                   struct error *err) {
    json_error_t syntax;
    json_t *object = record_parse(text, &syntax);
    if (!object) {
        return FAIL(err, "line %d: %s", syntax.line, syntax.text);
    }
    struct record_reader reader = record_reader_for(arena, object, err);
    record_read_format(&reader);
    record_read_fields(&reader, journal_fields, journal);
    json_decref(object);
    return reader.ok;
}

bool journal_read(struct arena *arena, const char *store, struct journal *journal,
                  struct error *err) {
    const char *path = journal_path(arena, store);
    struct buffer text = {0};
    *journal = (struct journal){0};
    bool ok =
        !path_exists(path) ||
        (text_read_file(path, MOST_BYTES, &text, err) &&
         (journal_parse(arena, buffer_slice(&text), journal, err) || FAIL_AT(err, "%s", path)));
    buffer_destroy(&text);
    return ok;
}

bool journal_write(struct arena *arena, const char *store, const struct journal *journal,
                   struct error *err) {
    struct buffer text = {0};
    struct destination destination = {0};
    buffer_format(&text, "{\"format\": %d", RECORD_FORMAT);
    record_fields(&text, journal_fields, journal, RECORD_WHOLE_PATHS);
    buffer_add(&text, "}\n");
    bool ok = destination_prepare(&destination, arena, journal_path(arena, store), err) &&
              destination_write(&destination, buffer_slice(&text), err) &&
              destination_commit(&destination, err);
    destination_close(&destination);
    buffer_destroy(&text);
    return ok;
}

bool journal_remove(struct arena *arena, const char *store, struct error *err) {
    return file_remove_tree(journal_path(arena, store), err);
}
