find_package(Catch2 REQUIRED)

set(UNDERTOW_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data"
    CACHE PATH "A folder of public radar files and gprMax results; tests that need it are skipped where it is absent")

add_library(undertow_test_main STATIC support/main.cpp)
undertow_configure(undertow_test_main)
target_link_libraries(undertow_test_main PUBLIC Catch2::Catch2 undertow_core)
target_compile_options(undertow_test_main PRIVATE -O0)
target_compile_definitions(undertow_test_main PRIVATE UNDERTOW_TEST_DATA="${UNDERTOW_TEST_DATA}")

add_library(undertow_test_runtime STATIC support/runtime.cpp)
undertow_configure(undertow_test_runtime)
target_link_libraries(undertow_test_runtime PRIVATE undertow_core Kokkos::kokkos)
target_compile_options(undertow_test_runtime PRIVATE -O0)

# What Open MPI needs to run more ranks than there are cores, perhaps as root.
set(on_one_machine OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                   OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)

# undertow_test(name SOURCES file... LIBRARIES target... [RANKS count...]) makes the program build/tests/<name>_tests.
function(undertow_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;RANKS")
  add_executable(${name}_tests ${test_SOURCES})
  undertow_configure(${name}_tests)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE undertow_test_main undertow_test_runtime ${test_LIBRARIES})
  # Tests take longer to compile than to run.
  target_compile_options(${name}_tests PRIVATE -O1)
  if(NOT test_RANKS)
    add_test(NAME ${name} COMMAND ${name}_tests)
  endif()
  foreach(count ${test_RANKS})
    add_test(NAME ${name}_${count} COMMAND sh -c "exec \${UNDERTOW_MPIEXEC:-'${MPIEXEC_EXECUTABLE}'} \"$@\"" launcher
                                           -n ${count} $<TARGET_FILE:${name}_tests>)
    set_tests_properties(${name}_${count} PROPERTIES TIMEOUT 600 ENVIRONMENT "OMP_NUM_THREADS=1;${on_one_machine}")
  endforeach()
endfunction()

add_subdirectory(propagators)
add_subdirectory(solver)
add_subdirectory(fft)

# The examples check their own results. scripts/test-install also builds them against an install.
foreach(example c cpp kokkos)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${example} examples/${example})
endforeach()
if(UNDERTOW_MPI)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/mpi examples/mpi)
endif()

if(UNDERTOW_TOOLS)
  add_subdirectory(formats)
  add_subdirectory(scene)
  add_subdirectory(imaging)
  add_subdirectory(inversion)
  add_subdirectory(cli)
  add_subdirectory(fuzz)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/optimiser examples/optimiser)
endif()
