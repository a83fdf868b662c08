/* The names of signals, for the suites that expect one and the results that tell of one. */
#pragma once

struct signal_name {
    char text[24];
};

/** "SIGSEGV", or "signal 40" for one that has no name. */
struct signal_name signal_name_of(int number);

/** The number for such a name, or 0. */
int signal_name_parse(const char *name);
