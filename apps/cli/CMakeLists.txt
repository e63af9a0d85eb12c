find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Cairo REQUIRED IMPORTED_TARGET cairo fontconfig)

add_executable(undertow
  capabilities.cpp
  check.cpp
  commands.cpp
  convert.cpp
  figure.cpp
  hyperbolas.cpp
  info.cpp
  inversion_figures.cpp
  invert.cpp
  launch.cpp
  main.cpp
  migrate.cpp
  model_input.cpp
  palette.cpp
  picture_file.cpp
  plot.cpp
  process.cpp
  progress.cpp
  radar_input.cpp
  radar_json.cpp
  scene_figures.cpp
  schema.cpp
  simulate.cpp
)
undertow_configure(undertow)
set_target_properties(undertow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(undertow PRIVATE undertow_inversion undertow_profiles nlohmann_json::nlohmann_json)
target_link_libraries(undertow PRIVATE undertow_scene undertow_formats CLI11::CLI11 fmt::fmt PkgConfig::Cairo ZLIB::ZLIB)
target_link_libraries(undertow PRIVATE $<TARGET_NAME_IF_EXISTS:undertow_mpi>)
target_compile_options(undertow PRIVATE $<$<CONFIG:Release>:-O1>)
# Parsing a command line takes no time, and optimising CLI11 takes half a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
