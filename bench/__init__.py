"""Latency beside the peers, growth with the input, and the pages that publish both."""
