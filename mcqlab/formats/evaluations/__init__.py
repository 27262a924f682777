"""Which language model solved which item, from tables and from evaluation logs."""
