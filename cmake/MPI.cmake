# MPI is used where it is found, unless UNDERTOW_MPI says otherwise. Only undertow_mpi and the program link it.

set(MPI_CXX_SKIP_MPICXX ON)
if(NOT DEFINED UNDERTOW_MPI AND UNDERTOW_TOOLS)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
option(UNDERTOW_MPI "Share shots, scenes and grids among the processes that mpirun starts" ${MPI_CXX_FOUND})
if(UNDERTOW_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
