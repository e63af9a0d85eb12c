find_package(fmt REQUIRED)

undertow_test(scene
  SOURCES workshop.cpp check_tests.cpp files_tests.cpp gprmax_tests.cpp job_tests.cpp physics_tests.cpp
          property_tests.cpp shape_tests.cpp stability_tests.cpp stored_tests.cpp table_tests.cpp
  LIBRARIES undertow_scene undertow_propagators undertow_radar_formats fmt::fmt)
target_compile_definitions(scene_tests PRIVATE UNDERTOW_SOURCE="${PROJECT_SOURCE_DIR}")
# The work is all in the libraries.
target_compile_options(scene_tests PRIVATE -O0)
