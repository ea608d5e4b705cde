"""Sources as currents on Yee samples, times waveforms made on the host."""
