# The one file that includes Kokkos is a library of its own, to spare the others nvcc.
undertow_library(test_backends backends.cpp)
target_link_libraries(undertow_test_backends PRIVATE undertow_propagators Kokkos::kokkos)
target_compile_options(undertow_test_backends PRIVATE -O0)

undertow_test(propagators
  SOURCES c_api_test.cpp derivative_test.cpp fiber_teams.cpp forward_test.cpp naive.cpp physics_test.cpp
  LIBRARIES undertow_test_backends undertow_propagators)

# The fibers' patches may be wider than the processor's vectors.
set_source_files_properties(fiber_teams.cpp PROPERTIES COMPILE_OPTIONS "-O1;-Wno-psabi")
target_link_libraries(propagators_tests PRIVATE tide_C ${CMAKE_DL_LIBS})
target_compile_definitions(propagators_tests PRIVATE UNDERTOW_LIBRARY="libtide_C.so" UNDERTOW_SOURCE="${PROJECT_SOURCE_DIR}")
