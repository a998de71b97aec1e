"""Train the guide, on a GPU if there is one. On a CPU, the same options with `--steps` repeat a run."""

import argparse
import copy
import time
from pathlib import Path

import torch
from torch.nn.utils import clip_grad_norm_, parameters_to_vector

import network
from corpus import Corpus
from lessons import lessons
from loss import Weights
from mixtures import Mixer
from optimiser import Optimiser
from pool import Maker, Pool

WARM_UP_STEPS, REPORT_STEPS = 100, 270
POOLED_BATCHES = 16


def train(args: argparse.Namespace) -> None:
    precision = getattr(torch, args.precision)
    torch.manual_seed(args.seed)
    maker = Maker(*(Corpus(args.corpus, kind, args.cache) for kind in ("speech", "noise")))
    pool = Pool(maker, args.processes, POOLED_BATCHES * args.batch, args.device)
    guide = (network.load(args.start) if args.start else network.Guide()).to(args.device)
    rounded = copy.deepcopy(guide).to(precision)  # Gradients are taken on this copy.
    optimiser, weights = Optimiser(guide, precision), torch.tensor(args.weights, device=args.device)
    began, recent = time.time(), []
    for step, terms in enumerate(lessons(rounded, Mixer(pool, args.batch, args.reuse)), 1):
        gradients = torch.autograd.grad(terms @ weights, list(rounded.parameters()), allow_unused=True)
        for weight, gradient in zip(guide.parameters(), gradients, strict=True):
            weight.grad = None if gradient is None else gradient.float()
        clip_grad_norm_(guide.parameters(), 1.0)
        done = (time.time() - began) / 60 / args.minutes if args.minutes else step / args.steps
        optimiser.step(args.rate * max(min(step / WARM_UP_STEPS, (1 - done) / 0.9, 1), 0.01))
        rounded.load_state_dict(guide.state_dict())
        recent.append(terms.detach())
        if step % REPORT_STEPS == 0 or done >= 1:
            if not parameters_to_vector(guide.parameters()).isfinite().all():
                raise SystemExit("the weights are no longer finite: lower --rate")
            network.save(guide, args.output)
            means = zip(Weights._fields, torch.stack(recent).mean(0).tolist(), strict=True)
            report = ", ".join(f"{name} {mean:.4f}" for name, mean in means)
            print(f"{done:.0%}, step {step}, {time.time() - began:.0f} s: {report}", flush=True)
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
    length.add_argument("--steps", type=int, default=20_000, help="each takes 1 s of every mixture in a batch")
    length.add_argument("--minutes", type=float, help="fit the schedule to the clock instead; not repeatable")
    parser.add_argument(
        "--weights", type=float, nargs=5, default=Weights(), metavar=Weights._fields, help="of the loss"
    )
    parser.add_argument("--batch", type=int, default=48, help="mixtures; each takes about 130 MB on the device")
    parser.add_argument("--processes", type=int, default=1, help="that make voices and noises, on the CPU")
    parser.add_argument("--reuse", type=float, default=5, help="mixtures for each new voice; raise it if a GPU waits")
    parser.add_argument(
        "--precision", choices=["float32", "bfloat16"], default="float32", help="the second needs hardware for it"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", type=torch.device, default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--cache", type=Path, default=Path("target/guide-cache"), help="for decoded audio")
    args = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = True
    train(args)


if __name__ == "__main__":
    main()
