find_package(nlohmann_json 3.11 REQUIRED)

undertow_test(cli
  SOURCES bad_input_tests.cpp invert_tests.cpp kept_file_tests.cpp kill_tests.cpp program.cpp radar_tests.cpp simulate_tests.cpp
  LIBRARIES undertow_formats nlohmann_json::nlohmann_json)
add_dependencies(cli_tests undertow)
target_compile_definitions(cli_tests PRIVATE UNDERTOW_PROGRAM="$<TARGET_FILE:undertow>" UNDERTOW_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(cli_tests PRIVATE -O0)

if(UNDERTOW_MPI)
  target_sources(cli_tests PRIVATE ranks_tests.cpp)
  list(JOIN on_one_machine " " settings)
  target_compile_definitions(cli_tests PRIVATE UNDERTOW_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                               UNDERTOW_MPI_SETTINGS="${settings}")
endif()
