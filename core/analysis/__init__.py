"""What a comparison looks like, and what it means."""
