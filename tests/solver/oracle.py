"""A plain NumPy Yee step in complex float64: the kernel's oracle."""

import numpy as np

from yeeflow.schemas.constants import C0, EPS0, ETA0, UM


class Medium:
    """E from increments of D/eps0, for an array of mixtures."""

    def __init__(self, mixtures, rows, added_s_per_m, dt_s):
        self.half_loss = (mixtures.conductivity_s_per_m[rows] + added_s_per_m) * dt_s / (2 * EPS0)
        self.gain = 1 / (mixtures.permittivity[rows] + self.half_loss)
        self.strength = mixtures.strength_hz2[rows] * (2 * np.pi * dt_s) ** 2
        self.stiffness = (2 * np.pi * mixtures.resonance_hz * dt_s) ** 2
        self.damping = np.pi * mixtures.linewidth_hz * dt_s
        self.p = self.p_before = np.zeros(self.strength.shape, complex)

    def free_part(self, e, d_change):
        """What is left of the change of D after the pole and conduction currents."""
        p = (
            (2 - self.stiffness) * self.p
            - (1 - self.damping) * self.p_before
            + self.strength * e[..., None]
        ) / (1 + self.damping)
        self.p_before, self.p = self.p, p
        return d_change - (p - self.p_before).sum(-1) - 2 * self.half_loss * e


class Oracle:
    def __init__(self, job):
        self.job, self.grid, self.psi = job, job.grid, {}
        self.fields = np.zeros((6, *job.grid.sample_shape), complex)  # E, and eta0·H
        media, dt_s = job.media, job.grid.dt_s
        self.media = [
            Medium(media.mixtures, media.rows[c], self._absorber(c), dt_s) for c in range(3)
        ]
        self.branches = Medium(media.mixtures, media.series.row, 0, dt_s)
        self.branch_e = np.zeros(len(media.series.row), complex)

    def step(self, waves):
        driven = np.zeros_like(self.fields)
        for d in self.job.drives:
            np.add.at(driven[d.component], tuple(d.cells.T), d.weights * waves[d.columns])
        self.fields[3:] += driven[3:] - self._curl(self.fields[:3], 0.5)
        d_change = driven[:3] + self._curl(self.fields[3:], 0.0)
        e, series, pairs = self.fields[:3], self.job.media.series, self.job.media.couplings
        free = np.array([m.free_part(e[c], d_change[c]) for c, m in enumerate(self.media)])
        free *= self._unpinned()
        change = free * np.array([m.gain for m in self.media])

        split = (series.component, *series.cell.T)
        branch_change = self.branches.gain * self.branches.free_part(self.branch_e, free[split])
        self.branch_e += branch_change
        change[split] = 0
        np.add.at(change, split, series.weight * branch_change)

        turns, cells = np.divmod(pairs.source_cell, self.grid.sample_shape)
        phases = np.exp(1j * turns @ [a.bloch_k_per_um * a.length_um for a in self.grid.axes])
        shares = pairs.value * phases * free[(pairs.source_component, *cells.T)]
        np.add.at(change, (pairs.target_component, *pairs.target_cell.T), shares)
        e += change * self._unpinned()

    def _unpinned(self):
        free = np.ones(self.fields[:3].shape)
        for a, axis in enumerate(self.grid.axes):
            along = np.moveaxis(free, a + 1, 1)
            along[a, axis.n :] = 0
            if not (axis.wraps or axis.magnetic_low_wall):
                along[[c for c in range(3) if c != a], 0] = 0
        return free

    def _curl(self, field, offset):
        def slope(c, a):
            return self._stretch(self._derivative(field[c], a, offset), c, a, offset)

        return np.array([slope(v, u) - slope(u, v) for u, v in [(1, 2), (2, 0), (0, 1)]])

    def _derivative(self, field, a, offset):
        axis, f = self.grid.axes[a], np.moveaxis(field, a, -1)
        turn, widths = np.exp(1j * axis.bloch_k_per_um * axis.length_um), axis.widths_um
        if offset:
            slope = np.diff(f, append=f[..., :1] * turn * axis.wraps)
            slope[..., axis.n :] = 0
            slope[..., : axis.n] /= widths
        else:
            below = f[..., -1:] / turn if axis.wraps else -f[..., :1]
            f = np.concatenate([below, f[..., : axis.n], -f[..., axis.n - 1 : axis.n]], -1)
            padded = np.r_[widths[-1] if axis.wraps else widths[0], widths, widths[-1]]
            slope = (np.diff(f) / (padded[1:] + padded[:-1]) * 2)[..., : axis.samples]
        return np.moveaxis(slope, -1, a) * C0 * self.grid.dt_s / UM

    def _depth(self, a, offset):
        axis = self.grid.axes[a]
        place = np.arange(axis.n) + offset
        low = 0 if axis.mirror else (axis.layers - place).clip(0)
        depth = (low + (place - axis.n + axis.layers).clip(0)) / axis.layers
        return depth.reshape([-1 if b == a else 1 for b in range(3)])

    def _stretch(self, slope, c, a, offset):
        if self.grid.axes[a].boundary != "pml":
            return slope
        layers, depth, dt_s = self.job.layers, self._depth(a, offset), self.grid.dt_s
        sigma = layers.pml_sigma_max * 2 * EPS0 / dt_s * depth**layers.pml_m
        kappa = 1 + (layers.pml_kappa_max - 1) * depth**layers.pml_m
        alpha = layers.pml_alpha_max * (1 - depth)
        b = np.exp(-(sigma / kappa + alpha) * dt_s / EPS0)
        feed = sigma * (b - 1) / (kappa * (sigma + kappa * alpha))
        self.psi[c, a, offset] = b * self.psi.get((c, a, offset), 0) + feed * slope
        return slope / kappa + self.psi[c, a, offset]

    def _absorber(self, c):
        m, sigma = self.job.layers.absorber_m, 0
        for a, axis in enumerate(self.grid.axes):
            if axis.boundary == "absorber":
                peak = 16 * (m + 1) / (ETA0 * axis.layers * axis.dl_um * UM)
                sigma = sigma + peak * self._depth(a, 0.5 * (a == c)) ** m
        return sigma
