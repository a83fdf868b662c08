#include "measure/checkers/finding_places.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_LINE = 1024,
    MOST_HEADING_LINES = 3,
    MOST_FRAMES = 12,
};

/** A stack, and the lines before it. */
struct paragraph {
    string_list heading;
    string_list frames;
    struct finding_place place;
};

/** Without the "==123==" or "=========" that a tool starts it with. */
static const char *bare_line(struct arena *arena, struct slice line) {
    const char *text =
        text_repair(arena,
                    slice_of(arena_copy(arena, line.data, text_head(line, LONGEST_LINE).length)))
            .data;
    if (text_starts_with(text, "==")) {
        text += strspn(text, "=0123456789");
    }
    return text + strspn(text, " \t");
}

static bool is_frame(const char *line) {
    return (line[0] == '#' && isdigit((unsigned char)line[1])) ||
           text_starts_with_any(line, STRINGS("at ", "by ", "Device Frame:", "Host Frame:"));
}

/* A path may have blanks, so each word before the ":LINE" is tried as its start. */
static void read_place(const struct finding_place_reader *reader, const char *line,
                       struct finding_place *place) {
    const char *colon = strchr(line, ':');
    while (colon && !isdigit((unsigned char)colon[1])) {
        colon = strchr(colon + 1, ':');
    }
    for (const char *start = line; colon && start < colon && !place->file; start++) {
        if (start == line || start[-1] == ' ' || start[-1] == '(') {
            place->file = reader->choose(reader->context,
                                         arena_copy(reader->arena, start, (size_t)(colon - start)));
            place->line = strtoul(colon + 1, NULL, 10);
        }
    }
}

static void end_paragraph(struct arena *arena, struct paragraph *paragraph,
                          finding_place_list *places) {
    if (paragraph->place.file) {
        paragraph->place.text = strings_join(arena, paragraph->heading, "\n");
        paragraph->place.stack = strings_join(arena, paragraph->frames, "\n");
        LIST_PUSH(arena, places, paragraph->place);
    }
    *paragraph = (struct paragraph){0};
}

finding_place_list finding_places(const struct finding_place_reader *reader, struct slice text) {
    struct arena *arena = reader->arena;
    finding_place_list places = {0};
    struct paragraph paragraph = {0};
    for (struct slice whole; text_next_line(&text, &whole);) {
        const char *line = bare_line(arena, whole);
        const char *undefined = text_after(line, ": runtime error: ");
        if (is_frame(line)) {
            read_place(reader, line, &paragraph.place);
            STRINGS_ADD(arena, &paragraph.frames,
                        paragraph.frames.count < MOST_FRAMES ? line : NULL);
            continue;
        }
        if (paragraph.frames.count || paragraph.place.file || undefined || !line[0]) {
            end_paragraph(arena, &paragraph, &places);
        }
        /* UBSan names the place first, and may print no stack. */
        if (undefined) {
            read_place(reader, line, &paragraph.place);
        }
        if (line[0] && !text_starts_with(line, "SUMMARY: ") &&
            paragraph.heading.count < MOST_HEADING_LINES) {
            LIST_PUSH(arena, &paragraph.heading, undefined ? undefined : line);
        }
    }
    end_paragraph(arena, &paragraph, &places);
    return places;
}
