// The samples all pass, so these add the other outcomes.
#include <gtest/gtest.h>

#include <cstdlib>

TEST(Outcomes, Fails) {
    FAIL();
}

TEST(Outcomes, Aborts) {
    std::abort();
}

TEST(Outcomes, Skips) {
    GTEST_SKIP();
}

TEST(Outcomes, DISABLED_WouldFail) {
    FAIL();
}
