"""Puts refusals in words. It is given lines and facts, and decides nothing."""
