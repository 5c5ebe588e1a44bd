"""Compares hq_verifier with hq-verify. ../README.md says what it covers."""
