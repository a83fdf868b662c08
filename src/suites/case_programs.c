#include "suites/case_programs.h"

#include "base/text.h"
#include "model/catalog.h"
#include "os/path_lookup.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 1 << 20,
    LONGEST_SIGN = 64,
};

static bool file_has_any(const char *path, string_list signs) {
    struct buffer piece = {0};
    char *bytes = buffer_reserve(&piece, PIECE_SIZE + LONGEST_SIGN);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool has_any = false;
    ssize_t count = 0;
    for (off_t offset = 0;
         fd >= 0 && !has_any && (count = pread(fd, bytes, PIECE_SIZE + LONGEST_SIGN, offset)) > 0;
         offset += PIECE_SIZE) {
        has_any = text_has_any((struct slice){bytes, (size_t)count}, signs);
    }
    if (fd >= 0) {
        close(fd);
    }
    buffer_destroy(&piece);
    return has_any;
}

/* The program is the last word before the selector that names one. */
static const char *locate(struct arena *arena, const char *folder, string_list words,
                          size_t *place) {
    for (*place = words.count; *place > 0;) {
        const char *word = words.items[--*place];
        const char *path = path_from(arena, folder, word);
        path = path_is_file(path) || *place || strchr(word, '/') ? path
                                                                 : path_find_program(arena, word);
        if (path && path_is_file(path) && access(path, X_OK) == 0) {
            return path;
        }
    }
    return NULL;
}

struct case_command case_programs_command(struct arena *arena, const struct test *test) {
    return test->steps.count == 1 && test->steps.items[0].command.count
               ? framework_recognise(arena, test->steps.items[0].command, test->name)
               : (struct case_command){0};
}

const char *case_programs_find(struct case_programs *programs, const struct step *step,
                               const struct case_command *command) {
    struct buffer key = {0};
    buffer_format(&key, "%s\n%s", command->framework->name, step->folder);
    for (size_t i = 0; i < command->selector; i++) {
        buffer_format(&key, "\n%s", command->words.items[i]);
    }
    const char **answer = table_get(&programs->answers, buffer_string(&key));
    if (!answer) {
        string_list signs = strings_until_null(command->framework->signs);
        size_t place = 0;
        const char *path = locate(programs->arena, step->folder,
                                  (string_list){command->words.items, command->selector}, &place);
        answer =
            table_ensure(&programs->answers, arena_string(programs->arena, buffer_string(&key)),
                         programs->arena, sizeof *answer);
        *answer = path && (!signs.count || file_has_any(path, signs)) ? path : NULL;
    }
    buffer_destroy(&key);
    return *answer;
}

size_t case_programs_place(struct arena *arena, const struct step *step) {
    size_t place = 0;
    locate(arena, step->folder, step->command, &place);
    return place;
}

bool case_programs_has_sign(struct arena *arena, const struct step *step, string_list signs) {
    size_t place = 0;
    const char *path = locate(arena, step->folder, step->command, &place);
    return path && file_has_any(path, signs);
}

const char *case_programs_variable(const struct test *test, const char *name) {
    const char *entry = environment_find(test->steps.items[0].environment, name);
    entry = entry ? entry : environment_find(test->suite->environment, name);
    const char *sign = entry ? strchr(entry, '=') : NULL;
    return !entry ? getenv(name) : sign ? sign + 1 : NULL;
}

void case_programs_destroy(struct case_programs *programs) {
    table_destroy(&programs->answers);
}
