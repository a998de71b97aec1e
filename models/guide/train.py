"""Train the guide, on a GPU if there is one. The same seed and `--steps` repeat a run on the same machine."""

import argparse
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

import network
from corpus import Corpus
from loss import Loss, Weights
from material import FRAMES, Dice
from mixtures import Mixer, Tracks
from optimiser import Optimiser

BATCH, SPAN = 24, 100  # mixtures a step; frames that gradients flow through
STREAMS = 4  # Batches in progress take turns, so that successive steps meet different mixtures.
WARM_UP_STEPS, REPORT_STEPS, AVERAGE_DECAY = 40, 108, 0.99


def losses(guide: network.Guide, tracks: Tracks, device: torch.device) -> Iterator[Tensor]:
    """The loss terms of span after span, with the network's state carried along each track."""
    loss = Loss().to(device)
    hidden = cell = torch.zeros(1, BATCH, guide.lstm.hidden_size, device=device)
    while True:
        features, powers, follows_on = (tensor.to(device) for tensor in tracks.next_batch())
        hidden, cell, usual_speech = hidden * follows_on[:, None], cell * follows_on[:, None], powers[0].mean(0)
        for first in range(0, FRAMES, SPAN):
            logits, (hidden, cell) = guide(features[first : first + SPAN], (hidden.detach(), cell.detach()))
            yield loss(logits, powers[:, first : first + SPAN], usual_speech)


def train(args: argparse.Namespace) -> None:
    began, device = time.time(), torch.device(args.device)
    torch.manual_seed(args.seed)
    mixer = Mixer(Dice(args.seed), *(Corpus(args.corpus, kind, args.cache) for kind in ("speech", "noise")))
    guide = (network.load(args.start) if args.start else network.Guide()).to(device)
    average = AveragedModel(guide, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY))
    optimiser, weights = Optimiser(guide), torch.tensor(args.weights, device=device)
    streams = [losses(guide, Tracks(mixer, BATCH), device) for _ in range(STREAMS)]
    recent = []
    for step, stream in enumerate(itertools.cycle(streams), 1):
        terms = next(stream)
        guide.zero_grad()
        (terms @ weights).backward()
        torch.nn.utils.clip_grad_norm_(guide.parameters(), 1.0, error_if_nonfinite=True)
        done = (time.time() - began) / 60 / args.minutes if args.minutes else step / args.steps
        optimiser.step(args.rate * max(min(step / WARM_UP_STEPS, (1 - done) / 0.9, 1), 0.01))
        average.update_parameters(guide)
        recent.append(terms.detach())
        if step % REPORT_STEPS == 0 or done >= 1:
            network.save(average.module, args.output)
            means = zip(Weights._fields, torch.stack(recent).mean(0).tolist(), strict=True)
            report = ", ".join(f"{name} {mean:.4f}" for name, mean in means)
            print(f"{done:.0%}, step {step}, {time.process_time():.0f} CPU s: {report}", flush=True)
            recent.clear()
        if done >= 1:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="folders that each hold an index.tsv")
    parser.add_argument("--output", type=Path, required=True, help="the weights, rewritten as the run goes")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=float, default=3e-3, help="the peak learning rate; try 9e-4 with --start")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, default=40_000, help="each is 24 s of mixtures")
    length.add_argument("--minutes", type=float, help="fit the schedule to the clock instead; not repeatable")
    parser.add_argument(
        "--weights", type=float, nargs=5, default=Weights(), metavar=Weights._fields, help="of the loss"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--cache", type=Path, default=Path("target/guide-cache"), help="for decoded audio")
    torch.set_flush_denormal(True)
    train(parser.parse_args())


if __name__ == "__main__":
    main()
