// What tells apart the suites that are linked from one object.
#pragma once

#include <gtest/gtest.h>
#include <string>

extern "C" const int CASES;
extern "C" const char MANNER[];

inline bool manner_is(const std::string &name) {
    return name == MANNER;
}
