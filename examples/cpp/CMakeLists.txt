cmake_minimum_required(VERSION 3.22)
project(Reflection LANGUAGES CXX)

if(NOT TARGET Undertow::solver)
  find_package(Undertow 0.1 REQUIRED COMPONENTS solver)
endif()
add_executable(reflection reflection.cpp)
target_link_libraries(reflection PRIVATE Undertow::solver)

enable_testing()
add_test(NAME example_cpp COMMAND reflection)
