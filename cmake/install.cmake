# What `cmake --install` puts in place, and the packages that CPack makes of it.
#
# The folders are fixed, and not those of GNUInstallDirs: tare finds its probes from its own path, so
# that the whole prefix can be moved.

# Libraries outside the system's folders, such as conda's, are found with no variable set. libcurl
# is looked for along the same path.
set_target_properties(tare PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tare DESTINATION bin)
# In a folder of its own, so that only those who ask for it get it in place of CMake's ctest.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/link")
file(CREATE_LINK ../../../bin/tare "${PROJECT_BINARY_DIR}/link/ctest" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/link/ctest" DESTINATION lib/tare/bin)
install(DIRECTORY share/lua DESTINATION share/tare)
install(PROGRAMS tools/gvtester.py DESTINATION share/tare)
install(FILES README.md LICENSE DESTINATION share/doc/tare)
install(
  DIRECTORY docs examples
  DESTINATION share/doc/tare
  PATTERN build EXCLUDE
  PATTERN .tare EXCLUDE)

# Installs what `tare ARGN` prints as share/FILE.
function(tare_install_printed file)
  set(output "${PROJECT_BINARY_DIR}/share/${file}")
  get_filename_component(folder "${file}" DIRECTORY)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/share/${folder}"
    COMMAND tare ${ARGN} > "${output}.new"
    COMMAND "${CMAKE_COMMAND}" -E rename "${output}.new" "${output}"
    DEPENDS tare
    VERBATIM)
  target_sources(reference PRIVATE "${output}")
  install(FILES "${output}" DESTINATION "share/${folder}")
endfunction()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "tare cannot run here, so it is built without its man page and completions")
else()
  add_custom_target(reference ALL)
  tare_install_printed(man/man1/tare.1 manual)
  tare_install_printed(bash-completion/completions/tare completions bash)
  tare_install_printed(zsh/site-functions/_tare completions zsh)
  tare_install_printed(fish/vendor_completions.d/tare.fish completions fish)
endif()

find_program(TARE_SHLIBDEPS dpkg-shlibdeps)
set(CPACK_GENERATOR TGZ)
if(TARE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "tare-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The tare project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "test runner for GPU and HPC software")
set(CPACK_PACKAGE_DESCRIPTION
    "tare runs CTest trees, header suites and Gherkin scenarios, on one machine or
over a Slurm allocation. It measures time, memory and GPU time, keeps every
run, and says what a change broke or slowed.")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl and hwloc are loaded when they are needed, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 | libcurl3-gnutls, libhwloc15")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy, google-perftools, python3, slurm-client, valgrind")
include(CPack)
