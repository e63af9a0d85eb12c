find_package(fmt REQUIRED)

undertow_test(profiles SOURCES hyperbola_tests.cpp migration_tests.cpp processing_tests.cpp profiles.cpp
              LIBRARIES undertow_profiles undertow_scene fmt::fmt)
target_compile_options(profiles_tests PRIVATE -O0)
