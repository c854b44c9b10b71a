"""Logic that is typed as formulas, or built in sympy."""
