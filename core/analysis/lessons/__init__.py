"""The examples that teach DTW against Fréchet."""
