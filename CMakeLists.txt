cmake_minimum_required(VERSION 3.21)
project(tare VERSION 0.1.0 LANGUAGES C)

option(TARE_WERROR "Treat warnings as errors" OFF)
option(TARE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TARE_FUZZ "With clang and TARE_SANITIZE: instrument for libFuzzer" OFF)
option(TARE_DEVELOPER "Also build the unit tests and the benchmark's helpers" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes)
if(TARE_WERROR)
  add_compile_options(-Werror)
endif()
if(TARE_SANITIZE)
  add_compile_definitions(TARE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TARE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8>=10.34)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.24)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET libmd)
# Only its header: linking libcurl would add 9 ms to every start, so it is loaded when submitting.
pkg_check_modules(CURL REQUIRED libcurl)
# The same for hwloc, which is loaded when a test is to be pinned.
pkg_check_modules(HWLOC REQUIRED hwloc>=2.0)

# Compiles a text file into TARGET, as a string named after it: ctest_recorder_cmake.
function(tare_embed target file)
  get_filename_component(name "${file}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" symbol)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${PROJECT_SOURCE_DIR}/${file}" "-DOUTPUT=${output}"
            "-DSYMBOL=${symbol}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS "${file}" cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
add_library(tare_core STATIC ${sources})
tare_embed(tare_core src/suites/ctest/ctest_recorder.cmake)
tare_embed(tare_core src/drivers/ci/flags.cmake)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/report/html/page/*.html
     src/report/html/page/*.css src/report/html/page/*.js share/reference/*.in)
foreach(file IN LISTS embedded)
  tare_embed(tare_core "${file}")
endforeach()
target_include_directories(tare_core PUBLIC src PRIVATE .)
target_include_directories(tare_core SYSTEM PUBLIC ${CURL_INCLUDE_DIRS} ${HWLOC_INCLUDE_DIRS})
target_link_libraries(tare_core PUBLIC PkgConfig::PCRE2 PkgConfig::JANSSON PkgConfig::SQLITE
                                       PkgConfig::LUA PkgConfig::ZLIB PkgConfig::EXPAT PkgConfig::MD
                                       Threads::Threads
                                       ${CMAKE_DL_LIBS} m)

add_executable(tare src/cli/main.c)
target_compile_definitions(tare_core PUBLIC "TARE_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(tare PRIVATE tare_core)
# Symbols are bound at the start, since a child of vfork() must not run the dynamic linker.
target_link_options(tare PRIVATE LINKER:-z,now)

add_subdirectory(probes)
include(cmake/install.cmake)

if(TARE_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
