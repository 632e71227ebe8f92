# glmnet's peers, as a worker. workers.py describes the exchange.
suppressPackageStartupMessages(library(glmnet))

# A row a score: the intercept, then a weight a feature.
model_at <- function(fit, step) {
  if (is.list(fit$beta)) {
    rbind(fit$a0[, step], sapply(fit$beta, function(beta) beta[, step]))
  } else {
    c(fit$a0[step], fit$beta[, step])
  }
}

# Steps of 1.4% in lambda, where glmnet takes 4.5% or 9%, so that few sizes are jumped.
# The path runs past the largest size, since features also leave it.
within_size <- function(x, y, sizes, ...) {
  glmnet.control(fdev = 0, devmax = 1)
  on.exit(glmnet.control(factory = TRUE))
  fit <- glmnet(x, y, nlambda = 500, lambda.min.ratio = 1e-3, dfmax = max(sizes) + 3, ...)
  lapply(sizes, function(size) model_at(fit, max(which(fit$df <= size))))
}

# As glmnet(relax = TRUE) does with gamma = 0.5, but only for the one model that is wanted.
relax <- function(model, x, y) {
  chosen <- which(model[-1] != 0)
  if (length(chosen) < 2) return(model)
  free <- glmnet(x[, chosen], y, family = "binomial", lambda.min.ratio = 1e-3, nlambda = 20)
  model[c(1, chosen + 1)] <- (model[c(1, chosen + 1)] + model_at(free, length(free$df))) / 2
  model
}

# For Cox's model a label is the rank of a time, and is negative where the sample was censored.
follow_up <- function(y) cbind(time = abs(y), status = y > 0)

peers <- list(
  lasso = function(x, y, folds, sizes) within_size(x, y, sizes, family = "binomial"),
  relaxed_lasso = function(x, y, folds, sizes) {
    lapply(within_size(x, y, sizes, family = "binomial"), relax, x = x, y = y)
  },
  multinomial_lasso = function(x, y, folds, sizes) {
    within_size(x, factor(y), sizes, family = "multinomial", type.multinomial = "grouped")
  },
  cv_glmnet = function(x, y, folds, sizes) {
    lapply(sizes, function(size) {
      tuned <- cv.glmnet(x, y, family = "binomial", foldid = folds + 1, dfmax = size)
      # dfmax lets the path end one step past the size.
      model_at(tuned$glmnet.fit, which.min(ifelse(tuned$nzero <= size, tuned$cvm, Inf)))
    })
  },
  cox_lasso = function(x, y, folds, sizes) {
    most <- max(sizes) + 3
    fit <- glmnet(x, follow_up(y), "cox", nlambda = 500, lambda.min.ratio = 1e-3, dfmax = most)
    lapply(sizes, function(size) c(0, fit$beta[, max(which(fit$df <= size))]))
  },
  # A size of 0 is no limit, which is the default.
  cv_cox = function(x, y, folds, sizes) {
    most <- if (sizes > 0) sizes else ncol(x) + 1
    tuned <- cv.glmnet(x, follow_up(y), family = "cox", foldid = folds + 1, dfmax = most)
    list(c(0, coef(tuned, s = "lambda.min")[, 1]))
  }
)

cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])

folder <- commandArgs(trailingOnly = TRUE)[1]
requests <- file("stdin", "r")
cat("glmnet", format(packageVersion("glmnet")), "on R", paste0(getRversion(), "\n"))
flush(stdout())
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, " ")[[1]]
  numbers <- as.numeric(words[-1])
  n <- numbers[1]
  p <- numbers[2]
  input <- file(file.path(folder, "input"), "rb")
  y <- readBin(input, "double", n)
  folds <- readBin(input, "double", n)
  x <- readBin(input, "double", n * p)
  close(input)
  dim(x) <- c(n, p)
  cat("started\n")
  flush(stdout())
  cpu <- cpu_seconds()
  start <- Sys.time()
  models <- suppressWarnings(peers[[words[1]]](x, y, folds, numbers[-(1:2)]))
  spent <- c(as.numeric(Sys.time() - start, units = "secs"), cpu_seconds() - cpu)
  writeBin(unlist(models, use.names = FALSE), file.path(folder, "output"))
  cat(spent, "\n")
  flush(stdout())
}
