find_package(fmt REQUIRED)

undertow_library(profiles curve_fit.cpp echoes.cpp ground_model.cpp hyperbolas.cpp kirchhoff.cpp migration.cpp processing.cpp
                 reverse_time.cpp signal.cpp stolt.cpp template_bank.cpp trace_filter.cpp)
target_link_libraries(undertow_profiles PUBLIC undertow_radar_formats PRIVATE undertow_fft undertow_propagators fmt::fmt)
target_compile_options(undertow_profiles PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize> -fno-trapping-math)

add_subdirectory(inversion)
