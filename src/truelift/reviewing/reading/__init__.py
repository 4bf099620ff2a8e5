"""Reading a bundle, offline: what the reviewers are given, and the sums that their rules rest on."""
