cmake_minimum_required(VERSION 3.22)
project(TravelTime LANGUAGES Fortran)

find_package(Undertow 0.1 REQUIRED COMPONENTS tide_C)
add_executable(travel_time_fortran travel_time.f90)
target_link_libraries(travel_time_fortran PRIVATE Undertow::tide_C)

enable_testing()
add_test(NAME example_fortran COMMAND travel_time_fortran)
