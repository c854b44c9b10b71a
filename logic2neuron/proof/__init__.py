"""Boolean equivalence proofs. Shares no logic with synthesis: it judges the emitted weights."""
