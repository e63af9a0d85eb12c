# Configures only if an installed Kokkos suits: it has BACKEND, and Kokkos Kernels beside it.
cmake_minimum_required(VERSION 3.22)
project(KokkosProbe LANGUAGES CXX)
find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
if(Kokkos_VERSION VERSION_LESS 3.4 OR NOT BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} has ${Kokkos_DEVICES}")
endif()
