"""Networks that are learned rather than compiled: backpropagation and associative memory."""
