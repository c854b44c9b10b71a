"""The two central types and what every layer shares. Imports nothing else of ours."""
