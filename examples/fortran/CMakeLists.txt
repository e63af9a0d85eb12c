cmake_minimum_required(VERSION 3.22)
project(FromFortran LANGUAGES Fortran)

find_package(Undertow 0.1 REQUIRED COMPONENTS solver_c tide_C)
add_executable(fit_ground_fortran fit_ground.f90)
target_link_libraries(fit_ground_fortran PRIVATE Undertow::solver_c)
add_executable(travel_time_fortran travel_time.f90)
target_link_libraries(travel_time_fortran PRIVATE Undertow::tide_C)

enable_testing()
add_test(NAME example_fortran COMMAND fit_ground_fortran)
add_test(NAME example_fortran_tide COMMAND travel_time_fortran)
