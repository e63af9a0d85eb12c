undertow_library(storage snapshot_file.cpp)
target_link_libraries(undertow_storage PUBLIC undertow_core Threads::Threads)
