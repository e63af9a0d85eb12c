find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt REQUIRED)

undertow_library(formats
  files.cpp
  hdf5.cpp
  npy.cpp
  vtk.cpp
)
target_link_libraries(undertow_formats PUBLIC undertow_core PRIVATE hdf5::hdf5 fmt::fmt)
