"""Train a small stochastic world model on a simulated pendulum; save two checkpoints' rollouts.

The model is a recurrent state-space model (Hafner et al., 2019, "Learning Latent Dynamics for
Planning from Pixels") with a Gaussian latent. Needs numpy and torch.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence

FOLDER = Path(__file__).parent.parent
CHECKPOINTS = {150: "pendulum_early", 2000: "pendulum"}

DT, STEPS = 0.05, 120
GRAVITY, FRICTION, MAX_TORQUE = 7.0, 0.1, 2.0
MEMORY, LATENT, HIDDEN = 24, 6, 64
BATCH, CHUNK = 48, 32
EPISODES, PARTICLES, CONTEXT = 6, 8, 10
BRANCHING_SEEDS, MANY_PARTICLES = (24, 4), 64  # Most episodes have one branch; these have two.


def simulate(count: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Episodes in which a noisy controller pumps the pendulum towards a target energy.

    Returns observations (cos, sin, speed) and the torque that led to each of them.
    """
    angle = rng.uniform(-1, 1, count)  # 0 hangs down
    speed = rng.uniform(-1, 1, count)
    target = GRAVITY * rng.uniform(1.0, 2.3, count)  # above 2 it swings over the top
    wander = torque = np.zeros(count)
    observations, torques = [], []
    for _ in range(STEPS):
        observations.append(np.stack([np.cos(angle), np.sin(angle), speed / 4], axis=1))
        torques.append(torque[:, np.newaxis] / MAX_TORQUE)
        energy = speed**2 / 2 + GRAVITY * (1 - np.cos(angle))
        wander = 0.9 * wander + rng.normal(0, 0.3, count)
        torque = np.clip(0.15 * (target - energy) * speed + wander, -MAX_TORQUE, MAX_TORQUE)
        gust = rng.normal(0, 2.0, count)
        speed = speed + DT * (torque + gust - GRAVITY * np.sin(angle) - FRICTION * speed)
        angle = angle + DT * speed
    seen = np.stack(observations, axis=1) + rng.normal(0, 0.01, (count, STEPS, 3))
    return torch.tensor(seen).float(), torch.tensor(np.stack(torques, axis=1)).float()


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ELU(), nn.Linear(HIDDEN, outputs))


def gaussian(parameters: Tensor) -> Normal:
    mean, spread = parameters.chunk(2, dim=-1)
    return Normal(mean, nn.functional.softplus(spread) + 0.05, validate_args=False)


class WorldModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.GRUCell(LATENT + 1, MEMORY)
        self.prior = network(MEMORY, 2 * LATENT)
        self.posterior = network(MEMORY + 3, 2 * LATENT)
        self.decoder = network(MEMORY + LATENT, 3)

    def unroll(self, observations: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Normal]:
        """Filter while observations last, then imagine. Returns memories, samples and beliefs."""
        memory, sample = torch.zeros(len(actions), MEMORY), torch.zeros(len(actions), LATENT)
        history = []
        for step in range(actions.shape[1]):
            memory = self.cell(torch.cat([sample, actions[:, step]], dim=-1), memory)
            if step < observations.shape[1]:
                belief = self.posterior(torch.cat([memory, observations[:, step]], dim=-1))
            else:
                belief = self.prior(memory)
            sample = gaussian(belief).rsample()
            history.append((memory, sample, belief))
        memories, samples, beliefs = (torch.stack(x, dim=1) for x in zip(*history, strict=True))
        return memories, samples, gaussian(beliefs)

    def loss(self, observations: Tensor, actions: Tensor) -> Tensor:
        """The negative evidence lower bound per step, for observation noise of 0.05."""
        memories, samples, posterior = self.unroll(observations, actions)
        decoded = self.decoder(torch.cat([memories, samples], dim=-1))
        misfit = ((decoded - observations) / 0.05).square().sum(dim=-1).mean() / 2
        return misfit + kl_divergence(posterior, gaussian(self.prior(memories))).sum(dim=-1).mean()


@torch.no_grad()
def latents(model: WorldModel, observations: Tensor, actions: Tensor) -> NDArray[np.float16]:
    """States (memory, latent mean) and their standard deviations, stacked on a new first axis."""
    memories, _, belief = model.unroll(observations, actions)
    states = torch.cat([memories, belief.mean], dim=-1)
    std = torch.cat([torch.zeros_like(memories), belief.stddev], dim=-1)
    return torch.stack([states, std]).numpy().astype(np.float16)


def rollouts(
    model: WorldModel, update: int, observations: Tensor, actions: Tensor, particles: int
) -> dict[str, Any]:
    posterior, posterior_std = latents(model, observations, actions)
    prior, prior_std = latents(
        model,
        observations[:, :CONTEXT].repeat_interleave(particles, dim=0),
        actions.repeat_interleave(particles, dim=0),
    ).reshape(2, len(actions), particles, STEPS, -1)
    return {
        "posterior": posterior,
        "posterior_std": posterior_std,
        "prior": prior,
        "prior_std": prior_std,
        "actions": actions[:, 1:].numpy() * MAX_TORQUE,
        "columns": [f"h{k}" for k in range(MEMORY)] + [f"z{k}" for k in range(LATENT)],
        "dt": DT,
        "context": CONTEXT,
        "model": f"pendulum-rssm, update {update}",
    }


def save_branching(model: WorldModel, update: int) -> None:
    episodes = []
    for seed in BRANCHING_SEEDS:
        torch.manual_seed(seed)
        episode = simulate(1, np.random.default_rng(seed))
        episodes.append(rollouts(model, update, *episode, MANY_PARTICLES))
    keys = "posterior", "prior", "actions"
    arrays = episodes[0] | {key: np.concatenate([each[key] for each in episodes]) for key in keys}
    del arrays["posterior_std"], arrays["prior_std"]
    np.savez_compressed(FOLDER / "rollouts.npz", **arrays)


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    observations, actions = simulate(1000, rng)
    held_out = simulate(EPISODES, rng)
    model = WorldModel()
    optimizer = torch.optim.Adam(model.parameters(), lr=4e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, max(CHECKPOINTS))
    for update in range(1, max(CHECKPOINTS) + 1):
        episodes = torch.randint(len(actions), (BATCH, 1))
        steps = torch.randint(STEPS - CHUNK + 1, (BATCH, 1)) + torch.arange(CHUNK)
        loss = model.loss(observations[episodes, steps], actions[episodes, steps])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10.0)
        optimizer.step()
        schedule.step()
        if update in CHECKPOINTS:
            print(f"update {update}: loss {loss.item():.2f}")
            arrays = rollouts(model, update, *held_out, PARTICLES)
            np.savez_compressed(FOLDER / f"{CHECKPOINTS[update]}.npz", **arrays)
    save_branching(model, update)


if __name__ == "__main__":
    main()
