"""Whatever realises a network, behind one protocol: our integrators, SPICE, or spiking neurons."""
