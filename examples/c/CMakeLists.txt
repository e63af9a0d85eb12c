cmake_minimum_required(VERSION 3.22)
project(TravelTime LANGUAGES C)

if(NOT TARGET Undertow::tide_C)
  find_package(Undertow 0.1 REQUIRED COMPONENTS tide_C)
endif()
add_executable(travel_time_c travel_time.c)
target_link_libraries(travel_time_c PRIVATE Undertow::tide_C m)

enable_testing()
add_test(NAME example_c COMMAND travel_time_c)
