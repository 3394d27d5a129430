target_sources(ingot PRIVATE
  byte_source.cpp decimal.cpp element_text.cpp input_file.cpp load.cpp npy_header.cpp npz_read.cpp npz_write.cpp
  print.cpp save.cpp)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(Zip IMPORTED_TARGET libzip>=1.7 libisal)
endif()
if(Zip_FOUND)
  ingot_add_module(zip-cpu
    SOURCES zip/deflate.cpp zip/inflate.cpp zip/list.cpp zip/module.cpp zip/output.cpp zip/write.cpp
    LIBRARIES PkgConfig::Zip ZLIB::ZLIB OpenMP::OpenMP_CXX)
else()
  message(WARNING "libzip or ISA-L was not found, so .npz files will not be read or written")
endif()
