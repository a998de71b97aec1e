"""Train the guide, on a GPU if there is one. On a CPU, the same options with `--steps` repeat a run."""

import argparse
import itertools
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

import network
from corpus import Corpus
from loss import Weights
from material import Dice
from mixtures import Mixer
from optimiser import Optimiser
from worker import Worker

WARM_UP_STEPS, REPORT_STEPS, AVERAGE_DECAY = 100, 270, 0.997


def train(args: argparse.Namespace, threads: Executor) -> None:
    began, precision = time.time(), getattr(torch, args.precision)
    torch.manual_seed(args.seed)
    speech, noise = (Corpus(args.corpus, kind, args.cache) for kind in ("speech", "noise"))
    guide = (network.load(args.start) if args.start else network.Guide()).to(args.device)
    average = AveragedModel(guide, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY))
    optimiser, weights = Optimiser(guide, precision, threads), torch.tensor(args.weights, device=args.device)
    seeds = range(args.seed * args.workers, (args.seed + 1) * args.workers)
    workers = list(threads.map(lambda seed: Worker(guide, Mixer(Dice(seed), speech, noise), weights, precision), seeds))
    recent: list[torch.Tensor] = []
    for step in itertools.count(1):
        terms, gradients = zip(*threads.map(Worker.step, workers), strict=True)
        for weight, *parts in zip(guide.parameters(), *gradients, strict=True):
            weight.grad = None if parts[0] is None else torch.stack(parts).mean(0, dtype=torch.float32)
        torch.nn.utils.clip_grad_norm_(guide.parameters(), 1.0, error_if_nonfinite=True)
        done = (time.time() - began) / 60 / args.minutes if args.minutes else step / args.steps
        optimiser.step(args.rate * max(min(step / WARM_UP_STEPS, (1 - done) / 0.9, 1), 0.01))
        average.update_parameters(guide)
        recent.extend(terms)
        if step % REPORT_STEPS == 0 or done >= 1:
            network.save(average.module, args.output)
            means = zip(Weights._fields, torch.stack(recent).mean(0).tolist(), strict=True)
            report = ", ".join(f"{name} {mean:.4f}" for name, mean in means)
            print(f"{done:.0%}, step {step}, {time.process_time():.0f} CPU s: {report}", flush=True)
            recent.clear()
        if done >= 1:
            return


def prepare_thread() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="folders that each hold an index.tsv")
    parser.add_argument("--output", type=Path, required=True, help="the weights, rewritten as the run goes")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=float, default=3e-3, help="the peak learning rate; try 9e-4 with --start")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, default=20_000, help="each is 24 s of mixtures for each worker")
    length.add_argument("--minutes", type=float, help="fit the schedule to the clock instead; not repeatable")
    parser.add_argument(
        "--weights", type=float, nargs=5, default=Weights(), metavar=Weights._fields, help="of the loss"
    )
    parser.add_argument("--workers", type=int, default=2, help="threads that each add a batch, and take 4 GB")
    parser.add_argument(
        "--precision", choices=["float32", "bfloat16"], default="float32", help="the second needs hardware for it"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--cache", type=Path, default=Path("target/guide-cache"), help="for decoded audio")
    args = parser.parse_args()
    prepare_thread()
    with ThreadPoolExecutor(args.workers, initializer=prepare_thread) as threads:
        train(args, threads)


if __name__ == "__main__":
    main()
