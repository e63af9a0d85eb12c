# Finds Kokkos and Kokkos Kernels. An installed pair is used if it has the wanted backend; otherwise the CPU
# backends get a private pair from scripts/build-kokkos.

string(TOUPPER ${UNDERTOW_BACKEND} backend)
string(TOLOWER ${UNDERTOW_BACKEND} backend_folder)
set(UNDERTOW_DEPS "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "Where a private Kokkos is kept")
set(UNDERTOW_PRIVATE_KOKKOS ${UNDERTOW_DEPS}/kokkos-${backend_folder})

if(NOT TARGET Kokkos::kokkos AND NOT backend STREQUAL "CUDA" AND NOT Kokkos_DIR)
  # Loading a package cannot be undone, so the installed one is looked at in a project of its own.
  execute_process(
    COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/probe -B ${PROJECT_BINARY_DIR}/kokkos-probe
            -G ${CMAKE_GENERATOR} -DBACKEND=${backend} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
            "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" "-DKokkos_ROOT=${Kokkos_ROOT}"
            "-DKokkosKernels_ROOT=${KokkosKernels_ROOT}" -DKERNELS=${UNDERTOW_TOOLS}
    RESULT_VARIABLE unsuitable OUTPUT_QUIET ERROR_QUIET)
  if(unsuitable)
    set(Kokkos_ROOT ${UNDERTOW_PRIVATE_KOKKOS})
    set(KokkosKernels_ROOT ${Kokkos_ROOT})
    message(STATUS "No installed Kokkos with ${UNDERTOW_BACKEND} and Kokkos Kernels: using ${Kokkos_ROOT}")
    execute_process(
      COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
              ${PROJECT_SOURCE_DIR}/scripts/build-kokkos ${backend_folder} ${Kokkos_ROOT}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
if(NOT Kokkos_ENABLE_${backend})
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has ${Kokkos_DEVICES}, not ${backend}. "
                      "Point CMAKE_PREFIX_PATH at one that has (see docs/building.md).")
endif()
if(UNDERTOW_TOOLS AND NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED)
endif()

if(Kokkos_ENABLE_CUDA)
  set(UNDERTOW_HAS_CUDA ON)
else()
  set(UNDERTOW_HAS_CUDA OFF)
endif()
