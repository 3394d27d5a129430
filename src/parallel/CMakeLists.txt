target_sources(ingot PRIVATE failure_flag.cpp step.cpp threads.cpp)
