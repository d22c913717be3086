"""The functions of `scipy.fft`, on plain arrays in this process."""
