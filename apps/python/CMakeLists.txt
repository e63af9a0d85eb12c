if(NOT UNDERTOW_TOOLS)
  message(FATAL_ERROR "UNDERTOW_PYTHON needs UNDERTOW_TOOLS.")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# The package is put together in build/python, from where it can be imported.
set(package ${PROJECT_BINARY_DIR}/python/undertow)
file(MAKE_DIRECTORY ${package})

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NB_DOMAIN undertow
                    calls.cpp correlation.cpp invert.cpp model_file.cpp module.cpp radar.cpp simulate.cpp solver.cpp
                    survey.cpp)
undertow_configure(_native)
target_link_libraries(_native PRIVATE undertow_engine_calls undertow_fft undertow_inversion undertow_propagators
                                      undertow_radar_formats undertow_scene)
# Our Kokkos stays unseen by any other in the process.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

# The type stubs come from importing the module. The toolkit's stand-in for the driver allows that without a GPU.
if(UNDERTOW_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  file(CREATE_LINK ${CUDA_cuda_driver_LIBRARY} ${CMAKE_CURRENT_BINARY_DIR}/libcuda.so.1 SYMBOLIC)
  set(stand_in ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}:$ENV{LD_LIBRARY_PATH})
endif()
add_custom_command(OUTPUT ${package}/_native.pyi ${package}/py.typed DEPENDS _native VERBATIM
  COMMAND ${stand_in} ${Python_EXECUTABLE} ${NB_DIR}/stubgen.py -q -i ${PROJECT_BINARY_DIR}/python
          -m undertow._native -o ${package}/_native.pyi -M ${package}/py.typed)
add_custom_target(undertow_stub ALL DEPENDS ${package}/_native.pyi)

set(modules undertow/__init__.py undertow/_solver.py undertow/torch.py ../../scripts/tide_library.py)
foreach(module ${modules})
  configure_file(${module} ${package}/ COPYONLY)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libtide_C.so ${package}/libtide_C.so SYMBOLIC)
add_custom_target(undertow_python DEPENDS undertow_stub tide_C)

if(SKBUILD)
  set_target_properties(undertow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS undertow DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS _native tide_C DESTINATION undertow)
  install(FILES ${modules} ${package}/_native.pyi ${package}/py.typed DESTINATION undertow)
endif()
