"""The parts that the dashboard's pages are made of. They show results and compute none."""
