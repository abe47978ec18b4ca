"""Runs scenarios through patchers and judges the bytes they write."""
