if(WEFT_BUILD_BENCHMARKS AND WEFT_BUILD_PYTHON)
  weft_add_pytest(benchmark .)
endif()
