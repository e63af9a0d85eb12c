# The flags that all of our own targets share.
function(undertow_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno $<$<BOOL:${UNDERTOW_WERROR}>:-Werror>)
  if(UNDERTOW_ARCH)
    target_compile_options(${target} PRIVATE -march=${UNDERTOW_ARCH})
  endif()
endfunction()

# undertow_library(name source...) makes undertow_<name>. Publish.cmake says which of them consumers see.
# A library whose headers do not show Kokkos links it privately, so that its users are spared nvcc.
function(undertow_library name)
  add_library(undertow_${name} STATIC ${ARGN})
  set_target_properties(undertow_${name} PROPERTIES EXPORT_NAME internal_${name})
  undertow_configure(undertow_${name})
endfunction()
