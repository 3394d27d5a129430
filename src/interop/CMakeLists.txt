target_sources(ingot PRIVATE dlpack.cpp sharing.cpp sparse_npz.cpp sparse_sharing.cpp)
