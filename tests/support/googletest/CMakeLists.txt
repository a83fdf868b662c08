# GoogleTest's own samples, from the folder SOURCES, found by gtest_discover_tests in both its modes.
cmake_minimum_required(VERSION 3.21)
project(samples CXX)
enable_testing()
include(GoogleTest)

set(BUILD_GMOCK OFF CACHE BOOL "")
set(INSTALL_GTEST OFF CACHE BOOL "")
add_subdirectory("${SOURCES}" googletest)

# Samples 9 and 10 bring their own main().
file(GLOB samples "${SOURCES}/googletest/samples/sample[1-8].cc"
     "${SOURCES}/googletest/samples/sample[1-8]_unittest.cc")
add_library(samples OBJECT ${samples} outcomes.cc)
target_link_libraries(samples PUBLIC gtest_main)

set(mode POST_BUILD)
add_subdirectory(discover post_build)
set(mode PRE_TEST)
add_subdirectory(discover pre_test)
