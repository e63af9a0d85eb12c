# What consumers see: the targets Undertow::<name>, and a copy of their headers under undertow/. The source tree's
# folders, whose names are too generic for a consumer's include path, stay out of sight.

set(public_include ${PROJECT_BINARY_DIR}/include)

# A header loses its folders, except fft/.
function(undertow_public_name header result)
  string(REGEX REPLACE "^(core|propagators|imaging)/(.*/)?" "" name ${header})
  set(${result} undertow/${name} PARENT_SCOPE)
endfunction()

function(undertow_copy_header header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
  foreach(line ${lines})
    string(REGEX REPLACE ".*\"(.*)\"" "\\1" included ${line})
    if(NOT included IN_LIST public_headers)
      message(FATAL_ERROR "${header} is public, but includes ${included}, which is not (see cmake/Publish.cmake).")
    endif()
    undertow_public_name(${included} name)
    string(REPLACE ${line} "#include <${name}>" text "${text}")
  endforeach()
  undertow_public_name(${header} name)
  file(CONFIGURE OUTPUT ${public_include}/${name} CONTENT "@text@" @ONLY)
endfunction()

# undertow_publish(name library header...) offers a static library as Undertow::<name>.
macro(undertow_publish name library)
  add_library(undertow_public_${name} INTERFACE)
  add_library(Undertow::${name} ALIAS undertow_public_${name})
  set_target_properties(undertow_public_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(undertow_public_${name} INTERFACE cxx_std_20)
  target_include_directories(undertow_public_${name} INTERFACE $<BUILD_INTERFACE:${public_include}>
                                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(undertow_public_${name} INTERFACE $<LINK_ONLY:${library}>)
  list(APPEND public_targets undertow_public_${name})
  list(APPEND public_headers ${ARGN})
endmacro()

set(public_targets "")
set(public_headers core/error.hpp core/grid.hpp core/ranks.hpp core/runtime.hpp propagators/c_api/tide_c.h
                   propagators/solver_c/solver_c.h propagators/solver_c/solver_c.f90)

undertow_publish(solver undertow_propagators
                 propagators/solver/array_ref.hpp propagators/solver/solver.hpp propagators/solver/survey.hpp)
undertow_publish(fft undertow_fft
                 fft/correlator.hpp fft/host.hpp fft/mapping.hpp fft/plan.hpp fft/space.hpp fft/spec.hpp)
if(TARGET undertow_optimisers)
  undertow_publish(optimisers undertow_optimisers imaging/inversion/optimisers.hpp)
endif()

# MPI stays out of the other targets and of pkg-config's flags, so that only its users need it.
set(targets_without_mpi ${public_targets})
if(UNDERTOW_MPI)
  undertow_publish(mpi undertow_mpi core/mpi_ranks.hpp)
  target_link_libraries(undertow_public_mpi INTERFACE MPI::MPI_CXX)
endif()

add_library(Undertow::solver_c ALIAS undertow_c)
add_library(Undertow::tide_C ALIAS tide_C)
foreach(library undertow_c tide_C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${public_include}>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

foreach(header ${public_headers})
  undertow_copy_header(${header})
endforeach()
