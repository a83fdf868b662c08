# tare ci has CMake read this before each project() call. Options of the folder reach every
# target, also in a project that sets CMAKE_<LANG>_FLAGS itself.
if(TARE_PROJECT_INCLUDE_BEFORE)
  include("${TARE_PROJECT_INCLUDE_BEFORE}")
endif()
include_guard(GLOBAL)

# Reading them keeps CMake from warning of those for a language that the project does not use.
set(tare_flag "${CMAKE_C_CLANG_TIDY}${CMAKE_CXX_CLANG_TIDY}${CMAKE_POLICY_DEFAULT_CMP0069}")

foreach(tare_flag IN LISTS TARE_FLAGS)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX,Fortran,HIP>:${tare_flag}>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:${tare_flag}>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${tare_flag}>")
  add_link_options("${tare_flag}")
endforeach()
unset(tare_flag)
