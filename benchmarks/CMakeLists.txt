add_executable(floor floor.c)
add_executable(simulated_worker simulated_worker.c)
target_link_libraries(simulated_worker PRIVATE tare_core)

# regressions.py builds it, with and without OpenCL. Here it meets the warnings and the linter.
add_library(spin OBJECT spin.c)
