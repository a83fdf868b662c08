/* Python's pickle format, read as plain data: lists, dictionaries, strings, numbers and objects.
 *
 * Only kernel.h uses it. A pickle is a program for a small stack machine. This one has none of the
 * instructions that call a function, and an object is only the name of its class with its state. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"

enum {
    PICKLE_LARGEST = 64 << 20
};

enum pickle_kind {
    PICKLE_NONE,
    PICKLE_FLAG,
    PICKLE_NUMBER,
    PICKLE_TEXT,
    PICKLE_TUPLE,
    PICKLE_LIST,
    PICKLE_DICTIONARY, /**< Its items are keys and values in turn. */
    PICKLE_CLASS,      /**< `text` is "module.name". */
    PICKLE_OBJECT,     /**< `text` is its class's; its one item, if any, is its state. */
};

/** Values can be shared, and can hold themselves. */
struct pickle_value {
    enum pickle_kind kind;
    int number;
    const char *text;
    LIST(struct pickle_value *) items;
};

/** The instructions that tare reads or writes. */
enum pickle_code {
    PICKLE_MARK = '(',
    PICKLE_EMPTY_TUPLE = ')',
    PICKLE_STOP = '.',
    PICKLE_BININT = 'J',
    PICKLE_BININT1 = 'K',
    PICKLE_BININT2 = 'M',
    PICKLE_PUSH_NONE = 'N',
    PICKLE_BINSTRING = 'T',
    PICKLE_SHORT_BINSTRING = 'U',
    PICKLE_BINUNICODE = 'X',
    PICKLE_EMPTY_LIST = ']',
    PICKLE_APPEND = 'a',
    PICKLE_BUILD = 'b',
    PICKLE_GLOBAL = 'c',
    PICKLE_APPENDS = 'e',
    PICKLE_BINGET = 'h',
    PICKLE_LONG_BINGET = 'j',
    PICKLE_OBJ = 'o',
    PICKLE_BINPUT = 'q',
    PICKLE_LONG_BINPUT = 'r',
    PICKLE_SETITEM = 's',
    PICKLE_SETITEMS = 'u',
    PICKLE_EMPTY_DICT = '}',
    PICKLE_PROTO = 0x80,
    PICKLE_NEWOBJ = 0x81,
    PICKLE_NEWTRUE = 0x88,
    PICKLE_NEWFALSE = 0x89,
    PICKLE_SHORT_BINUNICODE = 0x8c,
    PICKLE_STACK_GLOBAL = 0x93,
    PICKLE_MEMOIZE = 0x94,
    PICKLE_FRAME = 0x95,
};

/** Reads protocols 2 to 5 into `arena`. Returns NULL, with the place in `err`, if it cannot, or if
 *  the file names a class that is not among `classes`. */
const struct pickle_value *pickle_read(struct arena *arena, struct slice bytes, string_list classes,
                                       struct error *err);
