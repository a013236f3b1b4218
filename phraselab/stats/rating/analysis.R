# Reproduces the tables of a Phraselab rating study, and keeps them in the list `results`.
# Run it with Rscript in the folder of the study's CSV export. It needs ordinal and lme4.

results <- list()

show <- function(set, title, table) {
  cat("\n==", set, ":", title, "==\n")
  print(table, digits = 4, row.names = FALSE)
  results[[set]][[title]] <<- table
}

# Gold and excluded answers are left out. The rest are z-scored by participant, over all sets.
read_ratings <- function(path) {
  d <- read.csv(path, colClasses = "character", check.names = FALSE,
                na.strings = character(), encoding = "UTF-8")
  names(d) <- sub("^\ufeff", "", names(d))
  d[] <- lapply(d, function(text) sub("^'(?='*[-=+@\t\r])", "", text, perl = TRUE))
  d <- d[!as.logical(d$excluded) & !as.logical(d$gold), ]
  d$asked <- 1
  for (k in 2:3) {  # a further question is analysed as sets of its own
    column <- paste0("rating", k)
    if (!column %in% names(d) || all(d[[column]] == "")) next
    more <- d[d$asked == 1 & d[[column]] != "", ]
    more[c("rating", "asked", "set")] <- list(more[[column]], k, paste0(more$set, ", question ", k))
    d <- rbind(d, more)
  }
  d$rating <- as.numeric(d$rating)
  d$participant <- d$annotator
  d$z <- ave(d$rating, d$participant, d$asked, FUN = function(x) {
    if (length(x) > 1 && sd(x) > 0) (x - mean(x)) / sd(x) else 0
  })
  d$stimulus <- paste(d$item, d$condition)
  d[c("participant", "set", "item", "condition", "stimulus", "rating", "z")]
}

# The 95% interval of a mean, from its variance clustered by participant and by item.
interval <- function(y, d) {
  n <- length(y)
  e <- (y - mean(y)) / n
  sums <- lapply(d[c("participant", "item")], function(group) rowsum(e, group))
  if (length(sums$participant) < 2) return(c(NA, NA))
  sums <- sums[lengths(sums) > 1]
  df <- lengths(sums) - 1
  v <- sapply(sums, function(s) sum(s^2)) * (df + 1) / df
  single <- sum(e^2) * n / (n - 1)
  total <- max(sum(v) - single * (length(v) - 1), single, v)
  df <- min(max(total^2 / sum(v^2 / df), min(df), na.rm = TRUE), n - 1)
  mean(y) + c(-1, 1) * qt(0.975, df) * sqrt(total)
}

krippendorff <- function(d, metric) {
  d <- d[ave(d$rating, d$stimulus, FUN = length) > 1, ]
  if (!nrow(d)) return(NA)
  y <- if (metric == "ordinal") rank(d$rating) else d$rating
  1 - sum(tapply(y, d$stimulus, function(x) length(x) * var(x))) / length(y) / var(y)
}

describe <- function(set, d, ends, metric) {
  rows <- lapply(split(d, d$condition), function(p) {
    raw <- pmin(pmax(interval(p$rating, p), ends[1]), ends[2])
    z <- interval(p$z, p)
    data.frame(condition = p$condition[1], answers = nrow(p), mean = mean(p$rating), low = raw[1],
               high = raw[2], sd = sd(p$rating), z = mean(p$z), z_low = z[1], z_high = z[2])
  })
  show(set, "conditions", do.call(rbind, rows))
  show(set, "agreement", data.frame(alpha = krippendorff(d, metric)))
}

# `codes` has the sum coding: a row for each condition, and a column for each of `terms`.
model <- function(set, d, formula, family, codes, terms, df, phraselab) {
  d <- cbind(d, as.data.frame(codes)[match(d$condition, rownames(codes)), , drop = FALSE])
  d$participant <- factor(d$participant)
  d$item <- factor(d$item)
  if (family != "gaussian") d$rating <- factor(d$rating)
  precise <- lme4::glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
  fit <- switch(family,
    ordinal = ordinal::clmm(formula, data = d),
    binomial = lme4::glmer(formula, d, binomial, control = precise),
    gaussian = lme4::lmer(formula, d))
  x <- colnames(codes)
  b <- (if (family == "ordinal") fit$beta else lme4::fixef(fit))[x]
  v <- as.matrix(vcov(fit))[x, x, drop = FALSE]
  tested <- function(w) {
    estimate <- drop(w %*% b)
    se <- sqrt(rowSums((w %*% v) * w))
    data.frame(estimate, se, t = estimate / se, p = 2 * pt(-abs(estimate / se), df))
  }
  show(set, "effects", cbind(term = terms, tested(diag(length(x)))))
  whole <- gsub("\\[[^]]*\\]", "", terms)
  show(set, "tests", do.call(rbind, lapply(unique(whole), function(term) {
    k <- which(whole == term)
    rest <- max(df - length(k) + 1, 1)
    f <- drop(b[k] %*% solve(v[k, k], b[k])) * rest / (length(k) * df)
    data.frame(term, f, df = length(k), rest, p = pf(f, length(k), rest, lower.tail = FALSE))
  })))
  pairs <- combn(nrow(codes), 2)
  contrasts <- tested(codes[pairs[1, ], , drop = FALSE] - codes[pairs[2, ], , drop = FALSE])
  contrasts$p <- p.adjust(contrasts$p, "holm")
  names <- data.frame(first = rownames(codes)[pairs[1, ]], second = rownames(codes)[pairs[2, ]])
  show(set, "contrasts", cbind(names, contrasts))
  show(set, "log-likelihood", data.frame(here = as.numeric(logLik(fit)), phraselab))
}

pool <- function(set, d, ends) try({
  fit <- lme4::lmer(rating ~ 1 + (1 | stimulus) + (1 | participant), d, REML = FALSE)
  scores <- coef(fit)$stimulus
  pooled <- pmin(pmax(scores[[1]], ends[1]), ends[2])
  show(set, "pooled scores", data.frame(stimulus = rownames(scores), pooled))
})
