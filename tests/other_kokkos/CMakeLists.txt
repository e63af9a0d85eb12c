# Must fail to configure: it has loaded another Kokkos than Undertow's.
cmake_minimum_required(VERSION 3.22)
project(OtherKokkos LANGUAGES CXX)

add_library(Kokkos::kokkos INTERFACE IMPORTED)
set(Kokkos_VERSION 3.3.0)
set(Kokkos_DEVICES SERIAL)
find_package(Undertow REQUIRED COMPONENTS solver)
