/* All that choosing a GPU asks of NVRTC: the compute capabilities that this version knows. */

int nvrtcGetNumSupportedArchs(int* count) { /* NOLINT(readability-identifier-naming) */
  *count = 2;
  return 0;
}

int nvrtcGetSupportedArchs(int* known) { /* NOLINT(readability-identifier-naming) */
  known[0] = MOCK_VERSION < 13 ? 50 : 75;
  known[1] = 90;
  return 0;
}
