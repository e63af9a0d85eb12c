undertow_test(solver
  SOURCES budget_test.cpp derivative_test.cpp interface_test.cpp stability_test.cpp
  LIBRARIES undertow_propagators)
