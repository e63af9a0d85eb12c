undertow_library(core runtime.cpp slab.cpp)
target_link_libraries(undertow_core PRIVATE Kokkos::kokkos)
target_compile_definitions(undertow_core PUBLIC UNDERTOW_VERSION="${PROJECT_VERSION}")

undertow_library(engine_thread engine_thread.cpp)
target_link_libraries(undertow_engine_thread PUBLIC Threads::Threads)

undertow_library(engine_calls engine_calls.cpp)
target_link_libraries(undertow_engine_calls PUBLIC undertow_core undertow_engine_thread)

if(UNDERTOW_MPI)
  undertow_library(mpi mpi_ranks.cpp)
  target_link_libraries(undertow_mpi PUBLIC undertow_core MPI::MPI_CXX)
  target_compile_definitions(undertow_mpi PUBLIC UNDERTOW_MPI)
endif()
