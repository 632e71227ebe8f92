# glmnet's Cox lasso, as a worker. ../peers/workers.py describes the exchange.
# A label is the rank of a time, and is negative where the sample was censored.
suppressPackageStartupMessages(library(glmnet))

peers <- list(
  # The last model within each size, on steps of 1.4% in lambda, as for two classes.
  lasso = function(x, y, folds, sizes) {
    fit <- glmnet(x, y, "cox", nlambda = 500, lambda.min.ratio = 1e-3, dfmax = max(sizes) + 3)
    lapply(sizes, function(size) fit$beta[, max(which(fit$df <= size))])
  },
  # A size of 0 is no limit, which is the default.
  cv_glmnet = function(x, y, folds, sizes) {
    most <- if (sizes > 0) sizes else ncol(x) + 1
    tuned <- cv.glmnet(x, y, family = "cox", foldid = folds + 1, dfmax = most)
    list(coef(tuned, s = "lambda.min")[, 1])
  }
)

folder <- commandArgs(trailingOnly = TRUE)[1]
requests <- file("stdin", "r")
cat("glmnet", format(packageVersion("glmnet")), "on R", paste0(getRversion(), "\n"))
flush(stdout())
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, " ")[[1]]
  numbers <- as.numeric(words[-1])
  given <- matrix(readBin(file.path(folder, "input"), "double", numbers[1] * (numbers[2] + 2)), numbers[1])
  x <- given[, -(1:2)]
  y <- cbind(time = abs(given[, 1]), status = given[, 1] > 0)
  cat("started\n")
  flush(stdout())
  spent <- system.time(
    models <- suppressWarnings(peers[[words[1]]](x, y, given[, 2], numbers[-(1:2)])),
    gcFirst = FALSE
  )
  writeBin(unlist(lapply(models, function(beta) c(0, beta)), use.names = FALSE), file.path(folder, "output"))
  cat(spent[["elapsed"]], spent[["user.self"]] + spent[["sys.self"]], "\n")
  flush(stdout())
}
