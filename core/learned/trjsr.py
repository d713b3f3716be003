"""TrjSR (Cao et al., 2021): a sparse drawing is sharpened into a dense one, which is embedded.

No layer has a bias, so blank paper stays blank. A window around the trajectory therefore gives
exactly what the whole image would, and in a city it is a small part of that image.
"""

from collections.abc import Sequence

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.learned.backend import Tensor, nn, torch
from warplens.learned.cells import Cells
from warplens.learned.network import Network
from warplens.learned.options import TrjSROptions
from warplens.progress import stage

PIXEL_WEIGHT = 0.1
_STRIDE = 2  # Cells to a number of the embedding, along each axis.
_SPILL = 2  # Numbers by which the embedding network widens a window, on each side.


class TrjSR(Network):
    """Positions are (row, column) in cells of 2 × 2 pixels. The sharp image halves those."""

    precision = "float32"

    def __init__(self, options: TrjSROptions, cells: Cells) -> None:
        super().__init__(options, cells)
        counts = np.rint(np.ptp(cells.centres, axis=0)[::-1] / cells.width)
        self.shape = counts.clip(4, [options.height // 2, options.width // 2]).astype(np.int64)
        self.embedding_size = int((self.shape // _STRIDE).prod())
        self.margin = options.blocks + 3  # In cells: as far as ink can spread.
        channels = options.channels
        self.first = nn.Sequential(_convolution(1, channels, 5), nn.LeakyReLU(0.2))
        self.middle = nn.Sequential(
            *(_Residual(channels) for _ in range(options.blocks)), _convolution(channels, channels)
        )
        self.enlarge = nn.Sequential(
            _convolution(channels, channels),
            nn.LeakyReLU(0.2),
            _convolution(channels, 4),
            nn.PixelShuffle(2),
        )
        self.reduce = nn.Sequential(
            nn.MaxPool2d(2),
            _convolution(1, 16, stride=2),
            nn.LeakyReLU(0.2),
            nn.MaxPool2d(2),
            nn.ZeroPad2d(_SPILL),
            _convolution(16, 8),
            nn.LeakyReLU(0.2),
            _convolution(8, 1),
        )

    def bulks(self, trajectories: Sequence[Floats]) -> list[int]:
        return [int(self._window(self._positions(each))[1].max()) for each in trajectories]

    def sharpen(self, images: Tensor) -> Tensor:
        features = self.first(images)
        return self.enlarge(features + self.middle(features))

    def embed(self, trajectories: Sequence[Floats]) -> Floats:
        """One at a time: single precision would show what else was in a batch."""
        embeddings = np.empty((len(trajectories), self.embedding_size))
        with stage("Embedding", len(trajectories)) as advance:
            for row, points in zip(embeddings, trajectories, strict=True):
                corner, size = self._window(positions := self._positions(points))
                image = self._images([positions - corner], size, 1)
                found = self.reduce(self.sharpen(image))[0, 0].numpy(force=True)
                whole = row.reshape(self.shape // _STRIDE)
                whole[:], start = 0, corner // _STRIDE - _SPILL
                low, high = start.clip(0), np.minimum(start + found.shape, whole.shape)
                whole[tuple(map(slice, low, high))] = found[
                    tuple(map(slice, low - start, high - start))
                ]
                advance(1)
        return embeddings

    def loss(
        self, sources: Sequence[Floats], targets: Sequence[Floats], rng: np.random.Generator
    ) -> Tensor:
        """Each error counts as a share of the clean image's own size.

        The embedding network would otherwise do best by giving zero for everything.
        """
        rough, clean = ([self._positions(each) for each in side] for side in (sources, targets))
        windows = [self._window(np.vstack(pair)) for pair in zip(rough, clean, strict=True)]
        corners, sizes = np.array(windows).swapaxes(0, 1)
        size = sizes.max(axis=0)
        sharp = self.sharpen(self._images(list(map(np.subtract, rough, corners)), size, 1))
        wanted = self._images(list(map(np.subtract, clean, corners)), size, 2)
        found, due = self.reduce(torch.cat([sharp.float(), wanted])).float().flatten(1).chunk(2)
        pixels = (sharp - wanted).square().sum() / wanted.square().sum()
        return PIXEL_WEIGHT * pixels + (found - due).abs().sum() / due.abs().sum()

    def _positions(self, points: Floats) -> Floats:
        inside = points[~np.isnan(points[:, 0])] - self.cells.centres.mean(axis=0)
        positions = inside[:, ::-1] / self.cells.width + self.shape / 2
        return np.asarray(positions.clip(0, self.shape - 0.25))

    def _window(self, positions: Floats) -> tuple[Ints, Ints]:
        """Its corner and its size. It may reach beyond the image."""
        low = (positions.min(axis=0) - self.margin) // _STRIDE
        high = (positions.max(axis=0) + self.margin) // _STRIDE + 1
        return _STRIDE * low.astype(np.int64), _STRIDE * (high - low).astype(np.int64)

    def _images(self, trajectories: Sequence[Floats], size: Ints, zoom: int) -> Tensor:
        drawn = np.array([drawing(zoom * each, zoom * size) for each in trajectories])
        return self.tensor(drawn[:, np.newaxis]).to(memory_format=torch.channels_last)


def drawing(positions: Floats, size: Ints) -> Floats:
    """A cell with k > 0 states has the grey min(255, 105 + 50k) / 255, on 2 × 2 pixels."""
    cells = np.ravel_multi_index(tuple(positions.astype(np.int64).T), tuple(size))
    hits = np.bincount(cells, minlength=size.prod()).reshape(size)
    greys = np.where(hits > 0, np.minimum(255, 105 + 50 * hits) / 255, 0)
    return greys.repeat(2, axis=0).repeat(2, axis=1)


class _Residual(nn.Sequential):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        first, second = (_convolution(channels, channels) for _ in range(2))
        super().__init__(first, nn.LeakyReLU(0.2), second)

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def _convolution(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
