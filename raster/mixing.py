"""From what a voxel holds to the permittivity that its sample sees."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yeeflow.raster.contents import NEGLIGIBLE, Contents
from yeeflow.raster.ragged import totals
from yeeflow.schemas.arrays import Bools, Floats, Ints


class Branches(NamedTuple):
    """Media in series. Their values are laid out as `Materials.columns`."""

    voxel: Ints
    weight: Floats
    values: Floats


@dataclass(frozen=True)
class Blend:
    """The media in some voxels, part by part, and each one's share of its voxel."""

    voxel: Ints
    share: Floats
    values: Floats
    count: int

    @classmethod
    def of(cls, contents: Contents, values: Floats) -> "Blend":
        return cls(contents.parts.voxel, contents.share, values, len(contents.oblique))

    def mean(self, quantity: Floats) -> Floats:
        return totals(self.voxel, self.share * quantity, self.count)

    def any(self, condition: Bools) -> Bools:
        """Whether it holds for any part of each voxel, in any row if it has several."""
        return np.bincount(self.voxel[condition.nonzero()[-1]], minlength=self.count) > 0

    def arithmetic(self) -> Floats:
        """What E along the interfaces sees, since all the media share it."""
        return np.array([self.mean(quantity) for quantity in self.values])

    def kottke(self, across: Floats, lumped: Bools) -> tuple[Floats, Branches]:
        """1/eps = across·<1/eps> + (1 - across)/<eps>, `across` being n² along the component.

        Where eps depends on frequency, that takes branches, and the values are a stand-in.
        `lumped` voxels have no poles, and take their conduction to first order in one medium.
        """
        mean = self.arithmetic()
        values = mean.copy()
        inverse = across * self.mean(1 / self.values[0])
        values[0] = 1 / (inverse + (1 - across) / np.maximum(mean[0], 1))
        # A tone that tells no difference, or a perfect conductor, can leave one medium only.
        spread = np.abs(self.values - mean[:, self.voxel]) > NEGLIGIBLE * self.values
        in_series = mean[1:].any(axis=0) & (across > NEGLIGIBLE) & self.any(spread) & ~lumped
        if lumped.any():
            loss_across = across * self.mean(self.values[1] / self.values[0] ** 2)
            loss = loss_across + (1 - across) * mean[1] / np.maximum(mean[0], 1) ** 2
            values[1, lumped] = loss[lumped] * values[0, lumped] ** 2
        values[1:, in_series] = 0
        part = np.flatnonzero(in_series[self.voxel])
        along = np.flatnonzero(in_series & (across < 1 - NEGLIGIBLE))
        return values, Branches(
            np.append(self.voxel[part], along),
            np.append(self.share[part] * across[self.voxel[part]], 1 - across[along]),
            np.hstack([self.values[:, part], mean[:, along]]),
        )


def contour_path(own: Floats, face_mean: Floats, edge_inverse: Floats, across: Floats) -> Floats:
    """The flux of D through a sample's face over the integral of E along its edge.

    Both follow from the field at the sample, in the medium `own`, by the conditions at the
    interface (Mohammadi, Nadgaran and Agio, Opt. Express 13, 10367).
    """
    return (across * own + (1 - across) * face_mean) / (across * own * edge_inverse + 1 - across)
