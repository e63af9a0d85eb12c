cmake_minimum_required(VERSION 3.22)
project(Valley LANGUAGES CXX)

if(NOT TARGET Undertow::optimisers)
  find_package(Undertow 0.1 REQUIRED COMPONENTS optimisers)
endif()
add_executable(valley valley.cpp)
target_link_libraries(valley PRIVATE Undertow::optimisers)

enable_testing()
add_test(NAME example_optimiser COMMAND valley)
