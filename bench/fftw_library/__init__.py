"""Compares libweft_fftw with FFTW: in single transforms, and under whole programs."""
