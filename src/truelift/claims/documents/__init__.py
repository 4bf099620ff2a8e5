"""A file -> Markdown -> blocks -> passages of plain text that know their place in the source."""
