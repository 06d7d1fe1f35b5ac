fpa_room(fpassay_tools SOURCES bench.c bench_report.c diff.c peer.c
  PUBLIC fpassay_conformance PRIVATE fpassay_vectors)

fpa_embed(fpassay_tools torch_peer.inc src/torch_peer.py)
