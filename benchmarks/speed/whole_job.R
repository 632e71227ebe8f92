# The whole job with glmnet and pROC, on two cores: splits, shuffles and a final fit.
suppressPackageStartupMessages({
  library(glmnet)
  library(pROC)
})
given <- commandArgs(trailingOnly = TRUE)
table <- read.csv(given[1], check.names = FALSE)
x <- log2(as.matrix(table[, !grepl("^(sample$|label$|meta_)", names(table))]))
y <- as.integer(table$label == given[2])
sizes <- as.integer(given[3:5])

held_out_auc <- function(y, tuned) {
  train <- unlist(lapply(split(seq_along(y), y), function(own) sample(own, round(2 / 3 * length(own)))))
  if (tuned) {
    fit <- cv.glmnet(x[train, ], y[train], family = "binomial", nfolds = 5, dfmax = 10)
    scores <- predict(fit, x[-train, ], s = "lambda.min")
  } else {
    fit <- glmnet(x[train, ], y[train], family = "binomial", dfmax = 10)
    scores <- predict(fit, x[-train, ], s = min(fit$lambda))
  }
  as.numeric(auc(y[-train], as.vector(scores), direction = "<", quiet = TRUE))
}

each <- function(count, work) unlist(parallel::mclapply(seq_len(count), work, mc.cores = 2))
statistic <- function(y) mean(replicate(sizes[3], held_out_auc(y, FALSE)))
aucs <- each(sizes[1], function(.) held_out_auc(y, TRUE))
shuffled <- each(sizes[2], function(.) statistic(sample(y)))
final <- cv.glmnet(x, y, family = "binomial", nfolds = 5, dfmax = 10)
cat(mean(aucs), (1 + sum(shuffled >= statistic(y))) / (1 + sizes[2]), "\n")
