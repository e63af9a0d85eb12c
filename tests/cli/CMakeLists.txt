undertow_test(cli SOURCES program.cpp simulate_tests.cpp LIBRARIES undertow_formats)
add_dependencies(cli_tests undertow)
target_compile_definitions(cli_tests PRIVATE UNDERTOW_PROGRAM="$<TARGET_FILE:undertow>")
target_compile_options(cli_tests PRIVATE -O0)
