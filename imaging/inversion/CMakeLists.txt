# The algebra is a library of its own, to spare the optimisers nvcc.
undertow_library(vector_algebra vector_algebra.cpp)
target_link_libraries(undertow_vector_algebra PRIVATE undertow_core Kokkos::kokkoskernels)
undertow_library(optimisers optimisers.cpp)
target_link_libraries(undertow_optimisers PUBLIC undertow_core PRIVATE undertow_vector_algebra)

set(sample_sources data_misfit.cpp eikonal.cpp illumination.cpp modeller.cpp observations.cpp picking.cpp unknowns.cpp)
set(setup_sources geometry_table.cpp inversion.cpp inversion_file.cpp recordings.cpp setting.cpp slab_state.cpp
                  state.cpp tomography.cpp wavelet.cpp)
undertow_library(inversion ${sample_sources} ${setup_sources})
target_link_libraries(undertow_inversion
  PUBLIC undertow_scene undertow_profiles undertow_optimisers
  PRIVATE undertow_propagators fmt::fmt Threads::Threads)
set_source_files_properties(${setup_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
