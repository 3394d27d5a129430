# Script: writes OUTPUT, a header with a hash of the HEADERS that libingot and its modules share.
set(hashes "")
foreach(header IN LISTS HEADERS)
  file(SHA256 ${header} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#pragma once\n#define INGOT_VERSION \"${VERSION}\"\n#define INGOT_BUILD_ID \"${VERSION}-${hash}\"\n")
