if(UNDERTOW_TOOLS)
  include(fft.cmake)
endif()
