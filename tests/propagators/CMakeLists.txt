# The one file that includes Kokkos is a library of its own, to spare the others nvcc.
undertow_library(test_backends backends.cpp)
target_link_libraries(undertow_test_backends PRIVATE undertow_propagators undertow_storage Kokkos::kokkos)
target_compile_options(undertow_test_backends PRIVATE -O1)

undertow_test(propagators
  SOURCES derivative_test.cpp fiber_march.cpp forward_test.cpp naive.cpp
  LIBRARIES undertow_test_backends undertow_propagators)
