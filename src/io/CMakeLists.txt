target_sources(ingot PRIVATE decimal.cpp element_text.cpp input_file.cpp load.cpp npy_header.cpp print.cpp save.cpp)
