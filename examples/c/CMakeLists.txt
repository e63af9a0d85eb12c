cmake_minimum_required(VERSION 3.22)
project(FromC LANGUAGES C)

if(NOT TARGET Undertow::solver_c)
  find_package(Undertow 0.1 REQUIRED COMPONENTS solver_c tide_C)
endif()
add_executable(fit_ground_c fit_ground.c)
target_link_libraries(fit_ground_c PRIVATE Undertow::solver_c m)
add_executable(travel_time_c travel_time.c)
target_link_libraries(travel_time_c PRIVATE Undertow::tide_C m)

enable_testing()
add_test(NAME example_c COMMAND fit_ground_c)
add_test(NAME example_c_tide COMMAND travel_time_c)
