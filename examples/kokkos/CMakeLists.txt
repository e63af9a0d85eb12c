cmake_minimum_required(VERSION 3.22)
project(SharedViews LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT TARGET Undertow::solver)
  find_package(Undertow 0.1 REQUIRED COMPONENTS solver fft)
endif()
find_package(Kokkos REQUIRED)
add_executable(shared_views shared_views.cpp)
target_link_libraries(shared_views PRIVATE Undertow::solver Undertow::fft Kokkos::kokkos)

enable_testing()
add_test(NAME example_kokkos COMMAND shared_views)
