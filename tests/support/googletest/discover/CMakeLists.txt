add_executable(samples_${mode})
target_link_libraries(samples_${mode} PRIVATE samples)
gtest_discover_tests(samples_${mode} DISCOVERY_MODE ${mode} DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
