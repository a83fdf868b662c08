#include "drivers/ctest/checkpoint.h"

#include "base/number.h"
#include "base/path.h"
#include "os/file.h"

#include <unistd.h>

static const char PATH[] = "Testing/Temporary/CTestCheckpoint.txt";

void checkpoint_read(const struct ctest_plan *plan, test_list all, bool *done) {
    struct arena arena = {0};
    const char *text = file_read_or_empty(&arena, path_join(&arena, plan->folder, PATH));
    string_list lines = strings_split(&arena, text, "\n");
    bool *named = ARENA_NEW(&arena, bool, plan->total + 1);
    /* The last is empty, or a number that was cut short. */
    for (size_t i = 0; i + 1 < lines.count; i++) {
        uint64_t number = 0;
        if (number_parse_whole(lines.items[i], plan->total, &number)) {
            named[number] = true;
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        done[i] = done[i] || named[plan->numbers[i]];
    }
    arena_destroy(&arena);
}

static void start(struct checkpoint *checkpoint) {
    struct arena arena = {0};
    file_make_folders(path_folder(&arena, checkpoint->path), ERROR_IGNORED);
    arena_destroy(&arena);
    checkpoint->file = fopen(checkpoint->path, checkpoint->plan->options->fails_over ? "ae" : "we");
}

/* A number that is lost only has its test run again, so a failure to write is none of the run's. */
static bool handle(void *state, const struct event *event, struct error *err) {
    struct checkpoint *checkpoint = state;
    (void)err;
    if (event->kind == EVENT_RUN_STARTED) {
        start(checkpoint);
    }
    if (!checkpoint->file) {
        return true;
    }
    if (event->kind == EVENT_RESULT && !status_fails(event->result->status)) {
        fprintf(checkpoint->file, "%zu\n",
                ctest_plan_number(checkpoint->plan, event->result->position));
    } else if (event->kind == EVENT_PROGRESS) {
        fflush(checkpoint->file);
    } else if (event->kind == EVENT_RUN_FINISHED && !event->run->signal) {
        unlink(checkpoint->path);
    }
    return true;
}

struct listener checkpoint_listen(struct checkpoint *checkpoint, struct arena *arena,
                                  const struct ctest_plan *plan) {
    *checkpoint = (struct checkpoint){.plan = plan, .path = path_join(arena, plan->folder, PATH)};
    return (struct listener){handle, checkpoint};
}

void checkpoint_close(struct checkpoint *checkpoint) {
    if (checkpoint->file) {
        fclose(checkpoint->file);
    }
}
