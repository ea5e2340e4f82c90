"""The reinforcement-learning environments."""
