fpa_room(fpassay_oracle
  SOURCES answer.c code.c conversion.c error.c format.c format_description.c format_table.c
          round.c run_table.c value_text.c
  PRIVATE PkgConfig::MPFR PkgConfig::GMP)

fpa_test(test_formats LIBRARIES fpassay_oracle m)
fpa_test(test_rounding LIBRARIES fpassay_oracle)
fpa_test(test_second_method SLOW SOURCES rational.c LIBRARIES fpassay_oracle PkgConfig::GMP)
fpa_test(test_run_tables SLOW LIBRARIES fpassay_oracle PkgConfig::MPFR)
