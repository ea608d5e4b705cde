"""Physical constants in SI, as the wire format fixes them. Phasors vary as exp(-iωt)."""

C0 = 299792458.0
MU0 = 1.25663706212e-6
EPS0 = 1 / (MU0 * C0**2)
ETA0 = MU0 * C0
UM = 1e-6
