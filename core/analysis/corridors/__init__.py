"""TRACLUS: routes that many trajectories share."""
