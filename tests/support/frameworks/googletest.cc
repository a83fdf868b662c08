#include "act.hh"

#include <gtest/gtest.h>

struct Many : testing::TestWithParam<int> {};

TEST_P(Many, Case) {
    outcome end = act(GetParam());
    ASSERT_NE(end, FAILS);
    if (end == SKIPS) {
        GTEST_SKIP() << "no device";
    }
}

INSTANTIATE_TEST_SUITE_P(All, Many, testing::Range(0, 40));

struct Runtime : testing::Environment {
    void SetUp() override {
        usleep(variable("SLOW_START").empty() ? 0 : 200000);
        if (!variable("NO_DEVICE").empty()) {
            GTEST_SKIP() << "[  SKIPPED ] no device at all";
        }
    }
};

static auto *runtime = testing::AddGlobalTestEnvironment(new Runtime);
