find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt REQUIRED)

undertow_library(formats
  files.cpp
  hdf5.cpp
  npy.cpp
  vtk.cpp
  words.cpp
)
target_link_libraries(undertow_formats PUBLIC undertow_core PRIVATE hdf5::hdf5 fmt::fmt)

find_library(SEGYIO_LIBRARY segyio REQUIRED)
find_path(SEGYIO_INCLUDE_DIR segyio/segy.h REQUIRED)
undertow_library(radar_formats dt1.cpp dzt.cpp hdf5_radargram.cpp mala.cpp radargram.cpp segy.cpp text_header.cpp
                 trace_file.cpp)
target_include_directories(undertow_radar_formats SYSTEM PRIVATE ${SEGYIO_INCLUDE_DIR})
target_link_libraries(undertow_radar_formats PUBLIC undertow_formats PRIVATE fmt::fmt ${SEGYIO_LIBRARY})
target_compile_options(undertow_radar_formats PRIVATE $<$<CONFIG:Release>:-O1>)
