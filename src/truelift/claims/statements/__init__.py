"""What a sentence says, with figures or without, and whether it is offered as a result."""
