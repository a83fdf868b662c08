pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB units CONFIGURE_DEPENDS */unit_*.c)
foreach(source IN LISTS units)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE tare_core PkgConfig::CMOCKA)
  target_include_directories(${name} PRIVATE support)
  add_test(NAME ${name} COMMAND ${name})
  # `./dev test store` and `./dev test unit_judge` select by these.
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" area "${source}")
  set_tests_properties(${name} PROPERTIES LABELS "${area};${name}")
endforeach()

add_subdirectory(support/gpu)

# Without libFuzzer it is only compiled, for the warnings and the linter.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
if(TARE_FUZZ)
  add_executable(fuzzer ${fuzzers})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  file(STRINGS fuzz/outside.c stand_ins REGEX "^STANDS_IN")
  list(TRANSFORM stand_ins REPLACE "^[^,]*, ([a-z_]+),.*" "LINKER:--wrap=\\1")
  target_link_options(fuzzer PRIVATE ${stand_ins})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fuzz/outside.c)
else()
  add_library(fuzzer OBJECT ${fuzzers})
endif()
target_link_libraries(fuzzer PRIVATE tare_core)
