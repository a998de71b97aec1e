"""The loss of one step after another: spans of mixtures, with the network's state carried along each track."""

import itertools
from collections.abc import Iterator

from torch import Tensor

from loss import Loss
from material import FRAMES
from mixtures import Mixer
from network import Guide, Past

SPAN = 100  # frames that gradients flow through
# Batches in progress take turns, so that successive steps meet different mixtures. Some are treated as files.
SEES_FUTURE = (False, False, True)


def along_tracks(guide: Guide, mixer: Mixer, sees_future: bool) -> Iterator[Tensor]:
    loss = Loss().to(mixer.pool.device)
    past: Past = {}
    for features, powers, lows, follows_on in mixer.tracks():
        kept, usual_speech = follows_on[..., None], powers[0].mean(0)
        past = {layer: (hidden * kept, cell * kept) for layer, (hidden, cell) in past.items()}
        for span in (slice(first, first + SPAN) for first in range(0, FRAMES, SPAN)):
            logits = guide(features[span].to(guide.out.weight.dtype), past, sees_future)
            yield loss(logits.float(), powers[:, span], lows[:, :, span], usual_speech)


def lessons(guide: Guide, mixer: Mixer) -> Iterator[Tensor]:
    """The unweighted terms, each time with the weights that `guide` has by then."""
    return map(next, itertools.cycle([along_tracks(guide, mixer, future) for future in SEES_FUTURE]))
