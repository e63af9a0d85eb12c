cmake_minimum_required(VERSION 3.22)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "Undertow is not built in its source folder. Delete CMakeCache.txt and CMakeFiles, "
                      "then use `cmake --preset openmp` or `cmake -B build`.")
endif()

project(Undertow VERSION 0.1.0 DESCRIPTION "Simulation and inversion of ground-penetrating radar" LANGUAGES C CXX)

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Targets.cmake)
include(cmake/Kokkos.cmake)
include(cmake/MPI.cmake)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(storage)
add_subdirectory(propagators)
add_subdirectory(fft)

if(UNDERTOW_TOOLS)
  add_subdirectory(storage/formats)
  add_subdirectory(scene)
  add_subdirectory(imaging)
  add_subdirectory(apps/cli)
endif()

if(UNDERTOW_PYTHON)
  add_subdirectory(apps/python)
endif()

include(cmake/Publish.cmake)
if(UNDERTOW_INSTALL)
  include(cmake/Install.cmake)
endif()

if(UNDERTOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(UNDERTOW_BENCHMARKS)
  add_subdirectory(perf)
endif()
