find_package(nlohmann_json 3.11 REQUIRED)

undertow_test(inversion
  SOURCES field_data_tests.cpp inversion_tests.cpp jobs.cpp objective_tests.cpp optimiser_tests.cpp
  LIBRARIES undertow_inversion nlohmann_json::nlohmann_json)
target_compile_options(inversion_tests PRIVATE -O0)
target_compile_definitions(inversion_tests PRIVATE UNDERTOW_SOURCE="${PROJECT_SOURCE_DIR}")
