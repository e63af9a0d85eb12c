set(UNDERTOW_BACKEND OpenMP CACHE STRING "The Kokkos backend that the build must have: Serial, OpenMP or CUDA")
set_property(CACHE UNDERTOW_BACKEND PROPERTY STRINGS Serial OpenMP CUDA)
set(UNDERTOW_ARCH native CACHE STRING "The processor to build for, as -march takes it; empty for the compiler's default")

# Every combination is one object file, so a subset makes a development build quick.
set(UNDERTOW_SCHEMES "tm;te;em3d" CACHE STRING "Schemes to build kernels for")
set(UNDERTOW_ORDERS "2;4;6;8" CACHE STRING "Orders of accuracy to build kernels for")
set(UNDERTOW_PRECISIONS "float;double" CACHE STRING "Precisions to build kernels for")

option(UNDERTOW_TOOLS "Build scenes, file formats, imaging and the command line" ON)
option(UNDERTOW_PYTHON "Build the Python package, which needs the tools" OFF)
option(UNDERTOW_INSTALL "Make the rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
option(UNDERTOW_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(UNDERTOW_BENCHMARKS "Build the benchmarks" OFF)
option(UNDERTOW_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
