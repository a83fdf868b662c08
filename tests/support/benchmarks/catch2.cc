// A program of the real Catch2, version 2 or 3. $ACT says what is different, and each test case
// that runs leaves a line in $TRACE.
#ifdef CATCH3
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <thread>

static bool acts(const char *how) {
    return getenv("ACT") && getenv("ACT") == std::string(how);
}

TEST_CASE("sums, [small]", "[!benchmark]") {
    std::ofstream(getenv("TRACE"), std::ios::app) << "sums\n";
    SECTION("inner") {
        BENCHMARK("twin") {
            return getenv("ACT");
        };
    }
}

TEST_CASE("naps", "[!benchmark]") {
    std::ofstream(getenv("TRACE"), std::ios::app) << "naps\n";
    BENCHMARK("twin") {
        return getenv("ACT");
    };
    BENCHMARK("nap") {
        if (acts("error")) {
            throw std::runtime_error("no input");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
}
