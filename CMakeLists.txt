cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 DESCRIPTION "A frame-graph runtime on Vulkan" LANGUAGES C CXX)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_VIDEO "Read and write videos other than Y4M, if FFmpeg is there" ON)
option(WEFT_TESTS "Build the C tests" ON)
option(WEFT_BENCHMARKS "Build the benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${WEFT_WERROR}>:-Werror>)

# The build tree is laid out as an installed prefix, and every part finds the others by relative path.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

find_package(PkgConfig REQUIRED)

foreach(part core bindings tools graphs)
  add_subdirectory(${part})
endforeach()
if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(spec/c)
endif()
