find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

set(text_sources gprmax.cpp gprmax_antennas.cpp gprmax_command.cpp gprmax_geometry.cpp gprmax_settings.cpp
                 job_reader.cpp job_writer.cpp number_table.cpp text.cpp validate.cpp wavelet_table.cpp)
set(setup_sources absorber.cpp antenna_check.cpp antennas.cpp check.cpp dataset.cpp model.cpp port_switch.cpp
                  resume.cpp scan_file.cpp scan_run.cpp waveform.cpp)
set(cell_sources fractal.cpp lattice.cpp medium.cpp painter.cpp property_arrays.cpp substance.cpp survey.cpp views.cpp
                 voxel_export.cpp voxel_file.cpp voxels.cpp)

undertow_library(scene ${text_sources} ${setup_sources} ${cell_sources})
target_link_libraries(undertow_scene
  PUBLIC undertow_formats
  PRIVATE undertow_fft undertow_propagators fmt::fmt nlohmann_json::nlohmann_json)

# Only the loops over cells repay the optimiser's time.
set_source_files_properties(${text_sources} ${setup_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
set_source_files_properties(${cell_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
