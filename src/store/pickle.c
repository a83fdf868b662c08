#include "store/pickle.h"

#include <stdint.h>

enum {
    /* Python adds to a list or a dictionary a thousand items at a time. */
    DEEPEST_STACK = 10 * 1000,
    DEEPEST_MARKS = 100,
    MOST_VALUES = 5 * 1000 * 1000,
    NEWEST_PROTOCOL = 5,
};

struct machine {
    struct arena *arena;
    struct slice rest;
    string_list classes;
    struct pickle_value **stack;
    size_t depth;
    size_t marks[DEEPEST_MARKS];
    size_t mark_count;
    LIST(struct pickle_value *) memo;
    size_t values;
    struct error *err;
};

static bool take(struct machine *machine, size_t count, struct slice *bytes) {
    if (count > machine->rest.length) {
        return FAIL(machine->err, "the file ends too soon; was it cut short?");
    }
    *bytes = (struct slice){machine->rest.data, count};
    machine->rest = slice_from(machine->rest, count);
    return true;
}

static bool take_number(struct machine *machine, size_t width, uint32_t *number) {
    struct slice bytes;
    if (!take(machine, width, &bytes)) {
        return false;
    }
    *number = 0;
    while (width--) {
        *number = *number << 8 | (unsigned char)bytes.data[width];
    }
    return true;
}

static bool fail_too_deep(struct machine *machine) {
    return FAIL(machine->err, "it nests deeper than the limit of %d levels or %d pending values",
                DEEPEST_MARKS, DEEPEST_STACK);
}

static bool fail_malformed(struct machine *machine) {
    return FAIL(machine->err,
                "an instruction does not fit what came before it; the file is damaged");
}

static bool push(struct machine *machine, struct pickle_value *value) {
    if (machine->depth == DEEPEST_STACK) {
        return fail_too_deep(machine);
    }
    machine->stack[machine->depth++] = value;
    return true;
}

static bool push_new(struct machine *machine, enum pickle_kind kind, int number, const char *text) {
    if (++machine->values > MOST_VALUES) {
        return FAIL(machine->err, "it holds more than the limit of %d values", MOST_VALUES);
    }
    struct pickle_value *value = ARENA_NEW(machine->arena, struct pickle_value, 1);
    *value = (struct pickle_value){.kind = kind, .number = number, .text = text};
    return push(machine, value);
}

/** The value that has `above` others on top of it, if it is above the last mark; else NULL. */
static struct pickle_value *peek(const struct machine *machine, size_t above) {
    size_t floor = machine->mark_count ? machine->marks[machine->mark_count - 1] : 0;
    return machine->depth - floor > above ? machine->stack[machine->depth - 1 - above] : NULL;
}

static bool is(const struct pickle_value *value, enum pickle_kind kind) {
    return value && value->kind == kind;
}

/** Drops the last mark, and counts the values above it. */
static bool unmark(struct machine *machine, size_t *count) {
    if (!machine->mark_count) {
        return fail_malformed(machine);
    }
    *count = machine->depth - machine->marks[--machine->mark_count];
    return true;
}

/** Moves the top `count` values into the one below them. */
static bool fill(struct machine *machine, enum pickle_kind kind, size_t count) {
    struct pickle_value *container = peek(machine, count);
    if (!is(container, kind) || (kind == PICKLE_DICTIONARY && count % 2)) {
        return fail_malformed(machine);
    }
    machine->depth -= count;
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH(machine->arena, &container->items, machine->stack[machine->depth + i]);
    }
    return true;
}

static bool push_number(struct machine *machine, size_t width) {
    uint32_t bits = 0;
    return take_number(machine, width, &bits) &&
           push_new(machine, PICKLE_NUMBER, (int32_t)bits, NULL);
}

static bool push_text(struct machine *machine, size_t width) {
    uint32_t length = 0;
    struct slice bytes;
    return take_number(machine, width, &length) && take(machine, length, &bytes) &&
           (!memchr(bytes.data, '\0', bytes.length) ||
            FAIL(machine->err, "a string holds a NUL byte")) &&
           push_new(machine, PICKLE_TEXT, 0, arena_copy(machine->arena, bytes.data, bytes.length));
}

static bool push_class(struct machine *machine, const char *module, const char *name) {
    const char *text = arena_format(machine->arena, "%.200s.%.200s", module, name);
    return strings_contain(machine->classes, text)
               ? push_new(machine, PICKLE_CLASS, 0, text)
               : FAIL(machine->err, "it refers to %s, which gvtester never writes", text);
}

static bool push_class_from_lines(struct machine *machine) {
    const char *names[2];
    for (size_t i = 0; i < 2; i++) {
        const char *end = memchr(machine->rest.data, '\n', machine->rest.length);
        struct slice line;
        if (!take(machine, end ? (size_t)(end - machine->rest.data) + 1 : SIZE_MAX, &line)) {
            return false;
        }
        names[i] = arena_copy(machine->arena, line.data, line.length - 1);
    }
    return strchr(names[0], '\r')
               ? FAIL(machine->err, "its line ends were converted, which spoils a binary file; in "
                                    "git, mark it `binary` in .gitattributes")
               : push_class(machine, names[0], names[1]);
}

static bool push_class_from_stack(struct machine *machine) {
    const struct pickle_value *module = peek(machine, 1);
    const struct pickle_value *name = peek(machine, 0);
    if (!is(module, PICKLE_TEXT) || !is(name, PICKLE_TEXT)) {
        return fail_malformed(machine);
    }
    machine->depth -= 2;
    return push_class(machine, module->text, name->text);
}

/** Replaces a class, and the `arguments` above it, with an object of that class. */
static bool make_object(struct machine *machine, size_t arguments) {
    const struct pickle_value *class = peek(machine, arguments);
    if (!is(class, PICKLE_CLASS)) {
        return fail_malformed(machine);
    }
    machine->depth -= arguments + 1;
    return push_new(machine, PICKLE_OBJECT, 0, class->text);
}

/* Python numbers the memo's entries in order, from 0 or (in Python 2's cPickle) from 1. */
static bool remember(struct machine *machine, size_t index) {
    if (!peek(machine, 0) || index > machine->memo.count + 1 || index >= MOST_VALUES) {
        return fail_malformed(machine);
    }
    while (machine->memo.count <= index) {
        LIST_PUSH(machine->arena, &machine->memo, NULL);
    }
    machine->memo.items[index] = peek(machine, 0);
    return true;
}

static bool get_from_memo(struct machine *machine, size_t index) {
    return machine->memo.items && index < machine->memo.count && machine->memo.items[index]
               ? push(machine, machine->memo.items[index])
               : fail_malformed(machine);
}

static bool execute(struct machine *machine, uint32_t code) {
    uint32_t number = 0;
    size_t count = 0;
    struct slice skipped;
    switch (code) {
    case PICKLE_FRAME:
        return take(machine, sizeof(uint64_t), &skipped);
    case PICKLE_MARK:
        if (machine->mark_count == DEEPEST_MARKS) {
            return fail_too_deep(machine);
        }
        machine->marks[machine->mark_count++] = machine->depth;
        return true;
    case PICKLE_PUSH_NONE:
        return push_new(machine, PICKLE_NONE, 0, NULL);
    case PICKLE_NEWTRUE:
    case PICKLE_NEWFALSE:
        return push_new(machine, PICKLE_FLAG, code == PICKLE_NEWTRUE, NULL);
    case PICKLE_BININT:
    case PICKLE_BININT1:
    case PICKLE_BININT2:
        return push_number(machine, code == PICKLE_BININT ? 4 : code == PICKLE_BININT2 ? 2 : 1);
    case PICKLE_BINSTRING:
    case PICKLE_BINUNICODE:
        return push_text(machine, 4);
    case PICKLE_SHORT_BINSTRING:
    case PICKLE_SHORT_BINUNICODE:
        return push_text(machine, 1);
    case PICKLE_EMPTY_TUPLE:
        return push_new(machine, PICKLE_TUPLE, 0, NULL);
    case PICKLE_EMPTY_LIST:
        return push_new(machine, PICKLE_LIST, 0, NULL);
    case PICKLE_EMPTY_DICT:
        return push_new(machine, PICKLE_DICTIONARY, 0, NULL);
    case PICKLE_APPEND:
        return fill(machine, PICKLE_LIST, 1);
    case PICKLE_SETITEM:
        return fill(machine, PICKLE_DICTIONARY, 2);
    case PICKLE_APPENDS:
    case PICKLE_SETITEMS:
        return unmark(machine, &count) &&
               fill(machine, code == PICKLE_APPENDS ? PICKLE_LIST : PICKLE_DICTIONARY, count);
    case PICKLE_GLOBAL:
        return push_class_from_lines(machine);
    case PICKLE_STACK_GLOBAL:
        return push_class_from_stack(machine);
    case PICKLE_NEWOBJ:
        return make_object(machine, 1);
    case PICKLE_OBJ:
        return unmark(machine, &count) &&
               (count ? make_object(machine, count - 1) : fail_malformed(machine));
    case PICKLE_BUILD:
        return fill(machine, PICKLE_OBJECT, 1);
    case PICKLE_MEMOIZE:
        return remember(machine, machine->memo.count);
    case PICKLE_BINPUT:
    case PICKLE_LONG_BINPUT:
        return take_number(machine, code == PICKLE_BINPUT ? 1 : 4, &number) &&
               remember(machine, number);
    case PICKLE_BINGET:
    case PICKLE_LONG_BINGET:
        return take_number(machine, code == PICKLE_BINGET ? 1 : 4, &number) &&
               get_from_memo(machine, number);
    default:
        return FAIL(machine->err, "it has the instruction 0x%02x, which gvtester never writes",
                    code);
    }
}

const struct pickle_value *pickle_read(struct arena *arena, struct slice bytes, string_list classes,
                                       struct error *err) {
    struct machine machine = {.arena = arena, .rest = bytes, .classes = classes, .err = err};
    machine.stack = ARENA_NEW(arena, struct pickle_value *, DEEPEST_STACK);
    uint32_t code = 0;
    uint32_t protocol = 0;
    if (bytes.length > PICKLE_LARGEST) {
        error_set(err, "it is larger than the limit of 64 MiB");
        return NULL;
    }
    if (!take_number(&machine, 1, &code) || code != PICKLE_PROTO ||
        !take_number(&machine, 1, &protocol) || protocol > NEWEST_PROTOCOL) {
        error_set(err, "%s",
                  bytes.length ? "it is not a pickle of protocol 2 to 5" : "it is empty");
        return NULL;
    }
    for (;;) {
        size_t offset = bytes.length - machine.rest.length;
        bool ok = take_number(&machine, 1, &code);
        if (ok && code == PICKLE_STOP && machine.depth == 1 && !machine.mark_count) {
            return machine.stack[0];
        }
        if (!ok || !(code == PICKLE_STOP ? fail_malformed(&machine) : execute(&machine, code))) {
            error_set_place(err, "at byte %zu", offset);
            return NULL;
        }
    }
}
