# One object for each device, scheme, order and precision. The CPU's need no Kokkos header, and so no nvcc.
set(generated ${PROJECT_BINARY_DIR}/generated/propagators)
set(built "")
foreach(scheme ${UNDERTOW_SCHEMES})
  foreach(order ${UNDERTOW_ORDERS})
    foreach(real ${UNDERTOW_PRECISIONS})
      string(APPEND built " X(${scheme}, ${order}, ${real})")
      foreach(Device Cpu Gpu)
        string(TOLOWER ${Device} device)
        set(source ${generated}/${device}_${scheme}_${order}_${real}.cpp)
        file(CONFIGURE OUTPUT ${source} CONTENT [[
#include "propagators/kernels/@device@_kernels.hpp"

template struct undertow::@Device@Kernels<undertow::Scheme::@scheme@, @order@ / 2, @real@>;
]] @ONLY)
        list(APPEND ${device}_kernels ${source})
      endforeach()
    endforeach()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${generated}/built_kernels.hpp CONTENT [[
#pragma once

#define UNDERTOW_BUILT_KERNELS(X)@built@
]] @ONLY)

undertow_library(kernels ${cpu_kernels} kernels/team_plan.cpp kernels/wavefront_plan.cpp
                 absorber.cpp capabilities.cpp geometry.cpp interpolation.cpp material_table.cpp taps.cpp
                 passes/replay_plan.cpp
                 solver/budget.cpp solver/coupling_table.cpp solver/pieces.cpp solver/request.cpp solver/reversal.cpp
                 solver/survey.cpp)
target_include_directories(undertow_kernels PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
target_link_libraries(undertow_kernels PUBLIC undertow_core)
set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

undertow_library(propagators passes/run_pass.cpp simulation.cpp solver/solver.cpp)
target_link_libraries(undertow_propagators PUBLIC undertow_kernels undertow_storage PRIVATE Kokkos::kokkos)
if(UNDERTOW_HAS_CUDA)
  target_sources(undertow_propagators PRIVATE ${gpu_kernels})
endif()

add_subdirectory(c_api)
add_subdirectory(solver_c)
