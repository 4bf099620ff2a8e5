# Runs one R script in forks of a warm R, each as if Rscript had just started. warm.py describes the messages.
# It leaves nothing in the global environment, and it loads packages without attaching them.

# It is all one expression: the forks share their place in this file, so none may read on.
if (local({
  jit <- compiler::enableJIT(0) # or each child would compile these functions anew
  own_words <- commandArgs()
  words <- commandArgs(trailingOnly = TRUE)
  requests <- file(paste0("/dev/fd/", words[1]), "r", raw = TRUE)
  replies <- file(paste0("/dev/fd/", words[2]), "a", raw = TRUE)
  script <- words[3]
  script_bytes <- function() readBin(script, "raw", file.size(script))
  parsed_bytes <- script_bytes()
  code <- parse(script, keep.source = FALSE)
  arguments <- character()
  asked_status <- NULL

  preload <- function() {
    text <- as.character(code)
    # Such a script may mean another copy of a package than the one that is found now.
    if (any(grepl("\\.libPaths|lib\\.loc|renv|Sys\\.setenv", text))) return()
    named <- gregexpr('(library|require)\\("?\\K[\\w.]+|[\\w.]+(?=::)', text, perl = TRUE)
    for (package in unique(unlist(regmatches(text, named)))) requireNamespace(package, quietly = TRUE)
  }

  # R reads each function from disk on first use.
  warm_up <- function() {
    for (package in c("compiler", "parallel")) eapply(asNamespace(package), force)
    tools::SIGKILL # which `parallel` asks for at exit
    mget(unique(all.names(code)), globalenv(), ifnotfound = list(NULL), inherits = TRUE)
    table <- tempfile()
    write.csv(data.frame(y = c(1, 0, 1, 0, 1, NA), x = c(1:5, 0.5), g = c("u", "v", "v")), table, row.names = FALSE)
    rows <- na.omit(read.csv(table))
    confint(lm(reformulate(c("x", "g"), "y"), rows))
    summary(glm(y ~ x, binomial, rows[complete.cases(rows), ]))
  }

  replace_in_base <- function(name, value) {
    unlockBinding(name, baseenv())
    assign(name, compiler::cmpfun(value), baseenv())
    lockBinding(name, baseenv())
  }

  script_words <- function(trailingOnly = FALSE) {
    if (trailingOnly) return(arguments)
    flags <- own_words[seq_len(grep("^--file=", own_words)[1] - 1)]
    c(flags, paste0("--file=", gsub(" ", "~+~", script)), if (length(arguments)) "--args", arguments)
  }

  # R cannot learn a child's exit code, so the child tells it. It ends by `quit`, or else by an error.
  real_quit <- quit
  noting_quit <- function(save = "default", status = 0, runLast = TRUE) {
    asked_status <<- as.integer(status) %% 256L
    withCallingHandlers(real_quit(save, status, runLast), error = function(in_last) asked_status <<- NULL)
  }
  tell_status <- compiler::cmpfun(function(base) {
    # With an error handler a cold script goes on after an error, which this one cannot.
    after_an_error <- if (is.null(getOption("error"))) 1L else "null"
    parallel:::sendMaster(if (is.null(asked_status)) after_an_error else asked_status)
  })

  # A promise that is forced at top level runs with no function around it, so the call stack is the script's own.
  # R gives out its warnings after each expression, and only then can the script see them in `warnings()`.
  promise_script <- function() {
    last <- new.env()
    printing <- function(expression) bquote({
      `[[<-`(.(last), "result", .Internal(withVisible(.(expression))))
      if (.(last)$result$visible) base::print(.(last)$result$value)
      .Internal(printDeferredWarnings())
      `[[<-`(.(last), "result", NULL)
    })
    program <- as.call(c(`{`, lapply(code, printing), as.call(list(quit))))
    do.call(delayedAssign, list(".truelift_script", program, globalenv(), .AutoloadEnv))
  }

  reply <- function(message) {
    writeLines(as.character(message), replies)
    flush(replies)
  }

  # It returns only in a child.
  serve <- function() repeat {
    reply(0)
    arguments <<- readLines(requests, as.integer(readLines(requests, 1)))[-1]
    if (!identical(script_bytes(), parsed_bytes)) { # an earlier stage wrote it
      reply(0)
      next
    }
    child <- parallel:::mcfork()
    if (inherits(child, "masterProcess")) return()
    reply(child$pid)
    status <- "null"
    while (is.raw(told <- parallel:::readChild(child))) status <- unserialize(told)
    reply(status)
  }

  had_seed <- exists(".Random.seed", globalenv())
  preload()
  suppressWarnings(warm_up())
  if (!had_seed) rm(list = intersect(".Random.seed", names(globalenv())), envir = globalenv())
  replace_in_base("commandArgs", script_words)
  for (name in c("quit", "q")) replace_in_base(name, noting_quit)
  promise_script()
  unlink(tempdir(), recursive = TRUE)
  gc()
  serve()

  close(requests)
  close(replies)
  tempdir(check = TRUE)
  reg.finalizer(baseenv(), tell_status, onexit = TRUE)
  compiler::enableJIT(jit)
  TRUE
})) .truelift_script
