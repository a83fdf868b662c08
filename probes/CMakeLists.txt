# What tare puts into, or in front of, a test's processes to time their GPU work. It looks for them
# in probes/ beside its binary, and in ../lib/tare/.
include(CheckIncludeFile)
find_package(Threads REQUIRED)

# They go into programs that were built without a sanitizer's runtime.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

function(tare_ship target)
  # The expression keeps a generator with several configurations from adding a folder.
  set(folder "$<TARGET_FILE_DIR:tare>/probes")
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                             RUNTIME_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(tare ${target})
  install(TARGETS ${target} DESTINATION lib/tare)
endfunction()

function(tare_probe target)
  add_library(${target} MODULE ${ARGN} journal.c)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  # A driver may still call back after its loader has closed the library.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
  tare_ship(${target})
endfunction()

add_executable(tare-exit-recorder exit_recorder.c)
tare_ship(tare-exit-recorder)

find_path(TARE_OPENCL_HEADERS CL/cl_layer.h)
# CMake also finds the system's headers, which a compiler with a sysroot, such as conda's, does not see.
if(TARE_OPENCL_HEADERS AND NOT TARE_OPENCL_COMPILES)
  unset(TARE_OPENCL_COMPILES CACHE)
  set(CMAKE_REQUIRED_INCLUDES "${TARE_OPENCL_HEADERS}")
  check_include_file(CL/cl_layer.h TARE_OPENCL_COMPILES)
endif()
if(TARE_OPENCL_HEADERS AND TARE_OPENCL_COMPILES)
  tare_probe(tare-opencl opencl.c opencl_commands.c opencl_queues.c)
  target_include_directories(tare-opencl SYSTEM PRIVATE "${TARE_OPENCL_HEADERS}")
else()
  message(STATUS "No CL/cl_layer.h: tare is built without its OpenCL probe")
endif()

# Both headers and the library come from one toolkit: the first of these that has the headers.
set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
find_program(TARE_NVCC nvcc)
if(TARE_NVCC)
  get_filename_component(toolkit "${TARE_NVCC}/../.." ABSOLUTE)
  list(APPEND toolkits "${toolkit}")
endif()
foreach(toolkit ${toolkits} $ENV{CONDA_PREFIX} ${CMAKE_PREFIX_PATH} /usr/local/cuda /opt/cuda /usr)
  if(NOT TARE_CUPTI_HEADERS)
    # conda keeps its headers only there.
    file(GLOB targets "${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-*" "${toolkit}/targets/sbsa-*")
    unset(TARE_CUDA_HEADERS CACHE)
    find_path(TARE_CUDA_HEADERS cuda.h PATHS "${toolkit}" ${targets} PATH_SUFFIXES include
              NO_DEFAULT_PATH)
    if(TARE_CUDA_HEADERS)
      find_path(TARE_CUPTI_HEADERS cupti.h PATHS "${toolkit}" ${targets}
                PATH_SUFFIXES include extras/CUPTI/include NO_DEFAULT_PATH)
    endif()
  endif()
endforeach()
if(TARE_CUPTI_HEADERS)
  get_filename_component(toolkit "${TARE_CUPTI_HEADERS}" DIRECTORY)
  find_library(TARE_CUPTI_LIBRARY cupti PATHS "${toolkit}"
               PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
endif()
if(TARE_CUDA_HEADERS AND TARE_CUPTI_HEADERS)
  set(CMAKE_REQUIRED_INCLUDES "${TARE_CUDA_HEADERS}" "${TARE_CUPTI_HEADERS}")
  include(CheckTypeSize)
  set(CMAKE_EXTRA_INCLUDE_FILES cupti.h)
  check_type_size(CUpti_ActivityKernel5 TARE_CUPTI_RECORD)
endif()
if(TARE_CUPTI_RECORD)
  tare_probe(tare-cuda cuda.c cuda_library.c)
  target_include_directories(tare-cuda SYSTEM PRIVATE ${CMAKE_REQUIRED_INCLUDES})
  if(TARE_CUPTI_LIBRARY)
    target_compile_definitions(tare-cuda PRIVATE "TARE_CUPTI_LIBRARY=\"${TARE_CUPTI_LIBRARY}\"")
  endif()
else()
  message(STATUS "No cupti.h of CUDA 11 or later: tare is built without its CUDA probe")
endif()
