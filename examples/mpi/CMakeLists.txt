cmake_minimum_required(VERSION 3.22)
project(Slabs LANGUAGES CXX)

if(NOT TARGET Undertow::mpi)
  find_package(Undertow 0.1 REQUIRED COMPONENTS solver mpi)
endif()
add_executable(slabs slabs.cpp)
target_link_libraries(slabs PRIVATE Undertow::solver Undertow::mpi)

enable_testing()
add_test(NAME example_mpi COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:slabs>)
set_tests_properties(example_mpi PROPERTIES ENVIRONMENT
                     "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
