undertow_test(radar_formats SOURCES exchange_tests.cpp instrument_tests.cpp LIBRARIES undertow_radar_formats)
target_compile_definitions(radar_formats_tests PRIVATE UNDERTOW_KEPT_FILES="${CMAKE_CURRENT_SOURCE_DIR}/kept")
target_compile_options(radar_formats_tests PRIVATE -O0)
