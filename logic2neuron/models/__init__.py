"""The equation language, its library of models, and logic on spiking neurons."""
