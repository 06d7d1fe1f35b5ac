fpa_room(fpassay_conformance
  SOURCES arena.c attempt.c batches.c check.c job.c judge.c library_subject.c own_subjects.c
          pool.c selection.c stage_buffers.c stage_environments.c stage_ranks.c stage_sweep.c
          stage_values.c trial.c worker.c
  PUBLIC fpassay_oracle fpassay_reports
  PRIVATE fpassay_vectors fpassay_kernels ${CMAKE_DL_LIBS} m)

fpa_test(test_broken_kernels SOURCES mutants.c LIBRARIES fpassay_conformance m)
fpa_test(test_levels LIBRARIES fpassay_conformance)
fpa_test(test_own_kernels SLOW LIBRARIES fpassay_conformance)
