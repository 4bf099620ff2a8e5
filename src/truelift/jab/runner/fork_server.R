# Runs one R script in forks of a warm R, each as if Rscript had just started. warm.py describes the messages.
# It leaves nothing in the global environment, and it loads packages without attaching them.

# It is all one expression: the forks share their place in this file, so none may read on.
if (local({
  words <- commandArgs(trailingOnly = TRUE)
  requests <- file(paste0("/dev/fd/", words[1]), "r", raw = TRUE)
  replies <- file(paste0("/dev/fd/", words[2]), "a", raw = TRUE)
  script <- words[3]
  code <- parse(script, keep.source = FALSE)

  reply <- function(message) {
    writeLines(as.character(message), replies)
    flush(replies)
  }

  preload <- function() {
    # Such a script may mean another copy of a package than the one that is found now.
    if (any(c(".libPaths", "renv", "Sys.setenv") %in% all.names(code)) || any(grepl("lib.loc", code))) return()
    text <- as.character(code)
    named <- gregexpr('(library|require)\\("?\\K[\\w.]+|[\\w.]+(?=::)', text, perl = TRUE)
    for (package in unique(unlist(regmatches(text, named)))) requireNamespace(package, quietly = TRUE)
  }

  # R reads each function from disk on first use.
  warm_up <- function() {
    mget(unique(all.names(code)), globalenv(), ifnotfound = list(NULL), inherits = TRUE)
    table <- tempfile()
    write.csv(data.frame(y = c(1, 0, 1, 0, 1, NA), x = c(1:5, 0.5), g = c("u", "v", "v")), table, row.names = FALSE)
    rows <- na.omit(read.csv(table))
    confint(lm(y ~ x + g, rows))
    summary(glm(y ~ x, binomial, rows[complete.cases(rows), ]))
    compiler::cmpfun(function(x) for (i in x) if (i > 1) x[i] <- paste(x$a, -i) else next)
  }

  replace_in_base <- function(name, value) {
    unlockBinding(name, baseenv())
    assign(name, value, baseenv())
    lockBinding(name, baseenv())
  }

  take_arguments <- function(arguments) {
    own <- commandArgs()
    before <- own[seq_len(grep("^--file=", own)[1] - 1)]
    all <- c(before, paste0("--file=", gsub(" ", "~+~", script)), if (length(arguments)) "--args", arguments)
    replace_in_base("commandArgs", function(trailingOnly = FALSE) if (trailingOnly) arguments else all)
  }

  # R cannot learn a child's exit code, so the child tells it. It ends by `quit`, or else by an error.
  report_exit <- function() {
    asked <- NULL
    real_quit <- quit
    telling_quit <- function(save = "default", status = 0, runLast = TRUE) {
      asked <<- as.integer(status) %% 256L
      real_quit(save, status, runLast)
    }
    for (name in c("quit", "q")) replace_in_base(name, telling_quit)
    reg.finalizer(baseenv(), onexit = TRUE, function(base) {
      # With an error handler a cold script goes on after an error, which this one cannot.
      parallel:::sendMaster(if (!is.null(asked)) asked else if (is.null(getOption("error"))) 1L else "null")
    })
  }

  # A promise that is forced at top level runs with no function around it, so the call stack is the script's own.
  as_top_level <- function(expression) {
    last <- new.env()
    bquote({
      `[[<-`(.(last), "result", .Internal(withVisible(.(expression))))
      if (.(last)$result$visible) print(.(last)$result$value)
      `[[<-`(.(last), "result", NULL)
    })
  }

  become_new_process <- function(arguments, jit) {
    close(requests)
    close(replies)
    tempdir(check = TRUE)
    compiler::enableJIT(jit)
    take_arguments(arguments)
    report_exit()
    program <- as.call(c(`{`, lapply(code, as_top_level), as.call(list(quit))))
    do.call(delayedAssign, list(".truelift_script", program, globalenv(), .AutoloadEnv))
  }

  serve <- function() {
    jit <- compiler::enableJIT(-1)
    repeat {
      reply(0)
      request <- readLines(requests, as.integer(readLines(requests, 1)))
      child <- parallel:::mcfork()
      if (inherits(child, "masterProcess")) return(become_new_process(request[-1], jit))
      reply(child$pid)
      status <- "null"
      while (is.raw(told <- parallel:::readChild(child))) status <- unserialize(told)
      reply(status)
    }
  }

  had_seed <- exists(".Random.seed", globalenv())
  loadNamespace("parallel")
  preload()
  suppressWarnings(warm_up())
  if (!had_seed) rm(list = intersect(".Random.seed", names(globalenv())), envir = globalenv())
  unlink(tempdir(), recursive = TRUE)
  gc()
  serve()
  TRUE # only a child gets here
})) .truelift_script
