# Has ctest evaluate a tree's files, and records the calls that they make instead of carrying them
# out. tare puts the settings _tare_* in front of this text, and reads the file "calls" afterwards.
#
# A record is a list of fields, each as LENGTH:BYTES, and ends with a newline.

# A macro, so that ARGC and ARGVn are those of the function that uses it: only there do arguments
# keep their semicolons, brackets and emptiness.
macro(_tare_record _tare_kind _tare_to)
  string(LENGTH "${_tare_kind}" _tare_length)
  set(_tare_text "${_tare_length}:${_tare_kind}")
  set(_tare_index 0)
  while(_tare_index LESS ARGC)
    set(_tare_name "ARGV")
    string(APPEND _tare_name "${_tare_index}")
    string(LENGTH "${${_tare_name}}" _tare_length)
    string(APPEND _tare_text "${_tare_length}:${${_tare_name}}")
    math(EXPR _tare_index "${_tare_index} + 1")
  endwhile()
  file(APPEND "${_tare_out}/${_tare_to}" "${_tare_text}\n")
endmacro()

function(add_test)
  _tare_record(add_test calls)
endfunction()

function(set_tests_properties)
  _tare_record(set_tests_properties calls)
endfunction()

function(set_directory_properties)
  _tare_record(set_directory_properties calls)
endfunction()

# tare adds the calls that come of it, and leaves a script that sets the TEST_LIST.
function(discover_tests)
  file(REMOVE "${_tare_out}/discovery")
  _tare_record(discover_tests discovery)
  execute_process(COMMAND "${_tare_program}" "${_tare_discover}" "${_tare_out}"
                  RESULT_VARIABLE _tare_result ERROR_VARIABLE _tare_errors)
  if(NOT _tare_result EQUAL 0)
    message(FATAL_ERROR "${_tare_errors}(${_tare_result})")
  endif()
  include("${_tare_out}/list.cmake")
endfunction()

function(_tare_note)
  _tare_record(note calls)
endfunction()

# Macros, since ctest has one scope of variables for the whole tree.
macro(subdirs)
  foreach(_tare_folder ${ARGV})
    _tare_note(enter "${_tare_folder}")
    _subdirs("${_tare_folder}")
    _tare_note(leave "")
  endforeach()
endmacro()

macro(add_subdirectory)
  subdirs("${ARGV0}")
endmacro()

# The files may set ENV{...} for the tests.
execute_process(COMMAND /usr/bin/env -0 OUTPUT_FILE "${_tare_out}/before")
if(_tare_file STREQUAL "CTestTestfile.cmake")
  _subdirs("${_tare_tree}")
else()
  include("${_tare_tree}/${_tare_file}")
endif()
execute_process(COMMAND /usr/bin/env -0 OUTPUT_FILE "${_tare_out}/after")

get_cmake_property(_tare_variables VARIABLES)
foreach(_tare_variable IN LISTS _tare_variables)
  if(_tare_variable MATCHES "^CTEST_")
    _tare_note(variable "${_tare_variable}" "${${_tare_variable}}")
  endif()
endforeach()
_tare_note(end "")
