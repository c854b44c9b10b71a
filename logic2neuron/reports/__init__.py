"""Results as text, JSON, HTML, LaTeX, plots and notebook displays."""
