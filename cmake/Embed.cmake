# Script: writes OUTPUT, a header that holds each of FILES (paths below ROOT) as a string, for NVRTC to include.
set(names "")
set(texts "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(APPEND names "\"${file}\",\n")
  string(APPEND texts "R\"embedded(${text})embedded\",\n")
endforeach()
string(SHA256 hash "${names}${texts}")
file(WRITE ${OUTPUT} "#pragma once
inline constexpr const char* kernel_headers_hash = \"${hash}\";
inline constexpr const char* kernel_headers_names[] = {\n${names}};
inline constexpr const char* kernel_headers_texts[] = {\n${texts}};
")
