"""What writers call the units of an experiment."""

_ANYWHERE = "user unit visitor customer player shopper account member"
_OF_A_TRADE = """
    participant subscriber subject recipient device learner reader rider guest install searcher driver host seller
    student viewer listener household individual observation patient applicant seeker courier merchant client traveller
    traveler passenger employee donor candidate creator borrower diner gamer consumer workspace tenant renter teacher
"""

# Only the common ones are sure in the singular: `the subject`, `a driver` and `the device` are seldom people.
A_PERSON = (*_ANYWHERE.split(), "person")
PEOPLE = ("people", "folks", *(f"{word}s" for word in (*A_PERSON, *_OF_A_TRADE.split())))
# As parts of regular expressions.
ANY_PEOPLE = "|".join(PEOPLE)
ANY_PERSON = "|".join(word.removesuffix("s") for word in PEOPLE)
