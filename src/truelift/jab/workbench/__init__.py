"""Many runs of one pipeline, shared between trials and held to a time budget."""
