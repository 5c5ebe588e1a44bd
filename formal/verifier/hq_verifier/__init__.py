"""A second verifier of hashquorum's circuit 2, written from the manual in docs/ alone."""
