"""The examples that ship with warplens; `load("sample:NAME")` reads one."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    """An example file, with the ids of the pair that shows it best."""

    name: str
    title: str
    description: str
    pair: tuple[str, str]

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.npz")


SAMPLES: dict[str, Sample] = {
    sample.name: sample
    for sample in (
        Sample(
            "pendulum",
            "World model, trained",
            "Latent states of a small world model that watches a pendulum (posterior), and of "
            "its imagined rollouts under the same torques (prior).",
            ("posterior/0", "prior/0/5"),
        ),
        Sample(
            "pendulum_early",
            "World model, early in training",
            "The same pendulum episodes through the same model after 150 of its 2,000 updates.",
            ("posterior/0", "prior/0/5"),
        ),
        Sample(
            "rollouts",
            "World model, branching rollouts",
            "Two further episodes through the trained model, with "
            "64 imagined rollouts each, which take two branches.",
            ("posterior/0", "prior/0/0"),
        ),
        Sample(
            "handover",
            "Robot handover demonstrations",
            "Seven human demonstrations in which one simulated robot arm hands a hammer to "
            "another, from robosuite.",
            ("demo_2", "demo_6"),
        ),
        Sample(
            "harbour",
            "Ships in New York harbour",
            "Longitude and latitude of voyages in early December 2020, from Tracktable.",
            ("voyage/35", "voyage/123"),
        ),
        Sample(
            "teaching",
            "Teaching pairs (constructed)",
            "One constructed 2-D route, and copies that each differ from it in a single way.",
            ("route", "other_speed"),
        ),
    )
}
