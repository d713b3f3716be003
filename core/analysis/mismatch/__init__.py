"""Where, when and how two trajectories differ."""
