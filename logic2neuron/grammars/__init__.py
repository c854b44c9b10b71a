"""The Lark grammars, shipped as logic2neuron.grammars."""
