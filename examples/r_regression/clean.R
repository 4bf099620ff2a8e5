# Drop every row that has an empty cell, without asking why it is empty.

paths <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(paths[1], na.strings = c("", "NA"))
write.csv(na.omit(rows), paths[2], row.names = FALSE)
