"""Parameters, invented results and real clusters that the tests of several packages share."""
