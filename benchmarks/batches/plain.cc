// Cases that do nothing, take 200 ms, fail, or fail after any other case.
#include "suite.hh"

#include <unistd.h>

struct Plain : testing::TestWithParam<int> {};

TEST_P(Plain, Case) {
    static int earlier_cases;
    if (manner_is("slow")) {
        usleep(200000);
    }
    EXPECT_FALSE(manner_is("failing") || (manner_is("solitary") && earlier_cases++));
}

INSTANTIATE_TEST_SUITE_P(All, Plain, testing::Range(0, CASES));
