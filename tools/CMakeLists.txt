fpa_room(fpassay_tools SOURCES bench.c bench_report.c peer.c
  PUBLIC fpassay_conformance PRIVATE fpassay_vectors)

# The peer's script travels inside the program, as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/torch_peer.py)
file(READ src/torch_peer.py script HEX)
string(REGEX REPLACE "(..)" "0x\\1," script "${script}")
file(CONFIGURE OUTPUT torch_peer.inc CONTENT "${script}")
target_include_directories(fpassay_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
