#include "drivers/answer.h"

#include <unistd.h>

bool answer_open(struct answer *answer, const struct report_choice *reports, struct error *err) {
    *answer = (struct answer){0};
    bool ok =
        !reports->files[REPORT_JSON] ||
        destination_prepare(&answer->destination, &answer->arena, reports->files[REPORT_JSON], err);
    screen_init(&answer->screen,
                answer->destination.is_standard_output ? STDERR_FILENO : STDOUT_FILENO,
                reports->colour);
    return ok;
}

bool answer_give(struct answer *answer, struct error *err) {
    struct destination *destination = &answer->destination;
    return (!destination->name ||
            (destination_write(destination, buffer_slice(&answer->json), err) &&
             destination_commit(destination, err))) &&
           screen_flush(&answer->screen, err);
}

void answer_close(struct answer *answer) {
    destination_close(&answer->destination);
    screen_destroy(&answer->screen);
    buffer_destroy(&answer->json);
    arena_destroy(&answer->arena);
}
