# Least squares of y on every column whose name starts with x, with textbook 95% intervals. It needs only base R.

paths <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(paths[1])
features <- grep("^x", names(rows), value = TRUE)
stopifnot(sapply(rows[c("y", features)], is.numeric))
model <- lm(reformulate(features, "y"), rows, singular.ok = FALSE)
ends <- confint(model)

by_feature <- function(values) paste(sprintf('"beta_%s": %s', features, values), collapse = ", ")
estimates <- by_feature(coef(model)[features])
intervals <- by_feature(sprintf("[%s, %s]", ends[features, 1], ends[features, 2]))
writeLines(sprintf('{"estimates": {%s}, "intervals": {%s}}', estimates, intervals), paths[2])
