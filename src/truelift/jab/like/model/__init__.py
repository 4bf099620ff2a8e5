"""What a lifelike spec describes: columns' shapes, the rows drawn from them, and the truth planted in those."""
