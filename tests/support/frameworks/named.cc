// For Catch2 and doctest, whose macros have the same names.
#include "act.hh"

#include HEADER

static void run(int number) {
    outcome end = act(number);
    REQUIRE(end != FAILS);
#ifdef SKIP
    if (end == SKIPS) {
        SKIP("no device");
    }
#endif
}

#ifdef DOCTEST_VERSION
#define MAY_FAIL(name) name * doctest::may_fail()
#else
#define MAY_FAIL(name) name, "[!mayfail]"
#endif

#define CASE(number) TEST_CASE("case " #number) { run(number); }

CASE(0)
CASE(1)
CASE(2)
CASE(3)
CASE(4)
CASE(5)
CASE(6)
CASE(7)
CASE(8)
CASE(9)
CASE(10)
CASE(11)
CASE(12)
CASE(13)
CASE(14)
CASE(15)
CASE(16)
TEST_CASE(MAY_FAIL("case 17")) {
    CHECK(variable("FAILS_FIRST").empty());
    run(17);
}
TEST_CASE("one, <two> & \"three\" 18") { run(18); }
TEST_CASE("v[0] is é 19") { run(19); }
