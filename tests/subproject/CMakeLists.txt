# A project that has Undertow's source as a subdirectory, on a machine with nothing but Kokkos.
cmake_minimum_required(VERSION 3.22)
project(Parent LANGUAGES C CXX)

foreach(package Catch2 CLI11 fmt HDF5 KokkosKernels MPI nlohmann_json PkgConfig Python)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()
set(undertow_source ${CMAKE_CURRENT_SOURCE_DIR}/../..)

set(UNDERTOW_TOOLS OFF)
add_subdirectory(${undertow_source} undertow)

enable_testing()
foreach(example c cpp kokkos)
  add_subdirectory(${undertow_source}/examples/${example} ${example})
endforeach()

file(CONFIGURE OUTPUT hidden.cpp CONTENT [[
#if __has_include("core/grid.hpp") || __has_include("propagators/built_kernels.hpp") || __has_include(<Kokkos_Core.hpp>)
#error "a consumer sees more than undertow/"
#endif
]])
add_library(hidden OBJECT ${CMAKE_CURRENT_BINARY_DIR}/hidden.cpp)
target_link_libraries(hidden PRIVATE Undertow::solver Undertow::fft Undertow::solver_c Undertow::tide_C)
