undertow_test(solver
  SOURCES budget_test.cpp c_test.cpp derivative_test.cpp interface_test.cpp stability_test.cpp
  LIBRARIES undertow_c undertow_propagators)

if(UNDERTOW_MPI)
  undertow_test(slabs SOURCES slab_test.cpp LIBRARIES undertow_propagators undertow_mpi RANKS 2 3 4)
endif()
