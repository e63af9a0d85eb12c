undertow_library(core runtime.cpp)
target_link_libraries(undertow_core PRIVATE Kokkos::kokkos)
target_compile_definitions(undertow_core PUBLIC UNDERTOW_VERSION="${PROJECT_VERSION}")
