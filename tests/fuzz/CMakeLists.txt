# scripts/fuzz builds the fuzzer itself, with the Makefile.
undertow_test(parsers SOURCES parsers.cpp replay_tests.cpp LIBRARIES undertow_inversion)
target_compile_definitions(parsers_tests PRIVATE UNDERTOW_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_compile_options(parsers_tests PRIVATE -O0)
