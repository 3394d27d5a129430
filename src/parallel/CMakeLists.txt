target_sources(ingot PRIVATE step.cpp threads.cpp)
