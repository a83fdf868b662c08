/* A stack that is large enough whatever `ulimit -s` says. main() calls it. */
#pragma once

/** Calls `function`, on a stack of its own if the limit is low. The limit stays as it is, so the
 *  tests get it. */
int stack_call_with_room(int (*function)(int count, char **arguments), int count, char **arguments);
