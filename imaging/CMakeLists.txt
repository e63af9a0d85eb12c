find_package(fmt REQUIRED)

undertow_library(profiles curve_fit.cpp echoes.cpp hyperbolas.cpp kirchhoff.cpp migration.cpp processing.cpp
                 signal.cpp stolt.cpp template_bank.cpp)
target_link_libraries(undertow_profiles PUBLIC undertow_radar_formats PRIVATE undertow_fft fmt::fmt)
# No sample is infinite, so complex products need none of the library's care for that.
target_compile_options(undertow_profiles PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize> -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
