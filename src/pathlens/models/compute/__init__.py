"""What makes arithmetic fast: compiled kernels, SIMD lanes, threads and clusters."""
