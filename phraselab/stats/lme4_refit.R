# Refits this study's models in lme4. Run it with Rscript in the folder of the export, which holds
# judgments.csv and predictors.csv. It prints each fit and writes lme4-results.csv.
# lme4 takes minutes for each model at 2,000 answers; delete the calls at the end that you do not need.

suppressPackageStartupMessages(library(lme4))

read_text <- function(file) {
  read.csv(file, colClasses = "character", na.strings = character(0), check.names = FALSE,
           encoding = "UTF-8")
}
answers <- read_text("judgments.csv")
answers <- answers[answers$gold == "false" & answers$excluded == "false", ]
phrases <- read_text("predictors.csv")
# A phrase that was deleted after it had been shown has no predictors.
deleted <- setdiff(c(answers$left, answers$right), phrases$phrase)
phrases[nrow(phrases) + seq_along(deleted), ] <- ""
phrases$phrase[nrow(phrases) - length(deleted) + seq_along(deleted)] <- deleted
left <- match(answers$left, phrases$phrase)
right <- match(answers$right, phrases$phrase)
chose_right <- as.numeric(answers$chosen == answers$right)
pair <- paste(pmin(left, right), pmax(left, right), answers$prompt)
shown <- tabulate(c(left, right), nrow(phrases))
score <- tabulate(ifelse(chose_right == 1, right, left), nrow(phrases)) / shown

# A phrase that is not two words stands as its own adjective and its own noun.
paired <- phrases$adjective != "" & phrases$noun != ""
own <- paste("phrase", seq_len(nrow(phrases)))
words <- if (any(paired[shown > 0])) {
  list(adjective = ifelse(paired, phrases$adjective, own), noun = ifelse(paired, phrases$noun, own))
} else {
  list(phrase = own)
}

values <- function(name) suppressWarnings(as.numeric(phrases[[name]]))
has <- function(names) Reduce(`&`, lapply(names, function(name) is.finite(values(name))), shown > 0)

check_answers <- function(count) {
  if (nrow(answers) != count) {
    message("Phraselab fitted ", count, " answers, but this export has ", nrow(answers), ".")
  }
}

# Each layout gives an outcome, predictor columns and groups. Where a group's effect is not simply
# added, `minus` has the level that is subtracted, or `times` a factor.
by_side <- function(predictors, known) {
  rows <- known[left] & known[right]
  sides <- list(left = left[rows], right = right[rows])
  x <- list()
  groups <- list(annotator = answers$annotator[rows])
  for (name in predictors) {
    for (side in names(sides)) x[[paste0(name, ":", side)]] <- values(name)[sides[[side]]]
  }
  for (side in names(sides)) {
    for (word in names(words)) groups[[paste0(word, "_", side)]] <- words[[word]][sides[[side]]]
  }
  list(y = chose_right[rows], x = x, groups = groups)
}

indicators <- function(group, levels) fac2sparse(factor(group, levels), drop.unused.levels = FALSE)

# The side bias is carried by a constant, less what phrases that keep to one side could explain.
side_evidence <- function(left, right) {
  levels <- unique(c(left, right))
  contests <- indicators(right, levels) - indicators(left, levels)
  merit <- solve(tcrossprod(contests) + Diagonal(length(levels), 1e-8), rowSums(contests))
  evidence <- round(1 - as.vector(crossprod(contests, merit)), 6)
  if (sum(evidence^2) >= 10) evidence
}

symmetric <- function(predictors, known) {
  rows <- known[left] & known[right]
  difference <- function(name) values(name)[right[rows]] - values(name)[left[rows]]
  signed <- modifyList(words, list(phrase = own))
  side <- side_evidence(left[rows], right[rows])
  list(y = chose_right[rows], x = sapply(predictors, difference, simplify = FALSE), side = side,
       groups = c(list(annotator = answers$annotator[rows], pair = pair[rows]),
                  lapply(signed, `[`, right[rows])),
       minus = lapply(signed, `[`, left[rows]),
       times = list(annotator = side, pair = sign(right - left)[rows]))
}

by_phrase <- function(predictors, known) {
  list(y = score[known], x = sapply(predictors, function(name) values(name)[known], simplify = FALSE),
       groups = lapply(words, `[`, known))
}

# With lme4's default tolerance, standard errors can be a few per cent off.
control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)

# A formula cannot state signed effects, so this replaces their rows of lme4's matrix Zt.
glmer_signed <- function(formula, data, minus, times) {
  parts <- glFormula(formula, data, family = binomial)
  terms <- parts$reTrms
  blocks <- lapply(names(terms$cnms), function(name) {
    levels <- sort(unique(c(data[[name]], minus[[name]])))
    terms$flist[[name]] <<- factor(data[[name]], levels)
    block <- indicators(data[[name]], levels)
    if (!is.null(minus[[name]])) block <- block - indicators(minus[[name]], levels)
    if (!is.null(times[[name]])) block <- block %*% Diagonal(x = times[[name]])
    drop0(block)
  })
  sizes <- sapply(blocks, nrow)
  terms$Zt <- do.call(rbind, blocks)
  terms$Gp <- c(0L, cumsum(sizes))
  terms$Lind <- rep(seq_along(sizes), sizes)
  terms$Lambdat <- sparseMatrix(seq_len(sum(sizes)), seq_len(sum(sizes)), x = 1)
  parts$reTrms <- terms
  deviance <- do.call(mkGlmerDevfun, c(parts, list(control = control)))
  optimizeGlmer(deviance)
  deviance <- updateGlmerDevfun(deviance, terms)
  optimum <- optimizeGlmer(deviance, optimizer = "bobyqa", stage = 2, calc.derivs = TRUE)
  mkMerMod(environment(deviance), optimum, terms, fr = parts$fr)
}

# How many words or phrases a predictor varies among, and how many coefficients they bear.
units <- function(name, predictors, used, phrase_count) {
  for (word in lapply(words, `[`, used)) {
    of_word <- Filter(function(one) all(values(one)[used] == values(one)[used][match(word, word)]),
                      predictors)
    if (name %in% of_word && anyDuplicated(word)) return(c(length(unique(word)), length(of_word) + 1))
  }
  c(phrase_count, length(predictors) + 1)
}

# What annotators' own slopes on x add to the variance of the common one, and its degrees of freedom.
between_annotators <- function(annotator, x, residuals, weights) {
  information <- tapply(weights * x^2, annotator, sum)
  informative <- information > 1e-9 * sum(information)
  if (sum(informative) < 2) return(c(0, 1))
  score <- tapply(x * residuals, annotator, sum)[informative]
  information <- information[informative]
  concentration <- sum((information / sum(information))^2)
  excess <- sum(score^2 / information) - sum(score)^2 / sum(information) -
    (length(score) - 1) * sum(residuals^2) / sum(weights)
  c(max(excess, 0) / sum(information) * concentration / (1 - concentration),
    max(1 / concentration - 1, 1))
}

# Phraselab's test of a slope, from lme4's standard error: see "Tests" in its methods.
calibrated <- function(fit, layout, known, column, name, predictors, estimate, se) {
  x <- getME(fit, "X")
  x <- lm.fit(x[, colnames(x) != column, drop = FALSE], x[, column])$residuals
  if (layout == "symmetric") {
    rows <- known[left] & known[right]
    used <- unique(c(left[rows], right[rows]))
    contests <- indicators(right[rows], used) - indicators(left[rows], used)
    count <- rankMatrix(tcrossprod(contests), method = "qr")[1] + 1
    chance <- fitted(fit)
    added <- between_annotators(answers$annotator[rows], x, chose_right[rows] - chance,
                                chance * (1 - chance))
  } else {
    used <- which(known)
    count <- length(used)
    x <- replace(numeric(length(known)), used, x)
    part <- x / shown
    together <- sum(tapply(sign(right - left) * (part[right] - part[left]), pair, sum)^2)
    se <- se * sqrt(max(together / sum(table(pair)[pair] * (part[right]^2 + part[left]^2)), 1))
    added <- between_annotators(answers$annotator, x[right] - x[left],
                                chose_right - mean(chose_right), rep(1, nrow(answers)))
  }
  sizes <- units(name, predictors, used, count)
  free <- max(sizes[1] - sizes[2], 1)
  parts <- c(se^2 * sizes[1] / free, added[1])
  df <- sum(parts)^2 / sum(parts^2 / c(free, added[2]))
  c(sqrt(sum(parts)), 2 * pt(-abs(estimate) / sqrt(sum(parts)), df))
}

results <- NULL

refit <- function(name, layout, phraselab, predictors, groups, complete) {
  known <- has(complete)
  design <- match.fun(layout)(predictors, known)
  groups <- setdiff(groups, "residual")
  data <- data.frame(y = design$y, design$groups[groups])
  # lme4 needs scaled predictors; the estimates below are back in the original units.
  columns <- sprintf("x%d", seq_along(design$x))
  centre <- layout != "symmetric"
  size <- function(x) if (centre) sd(x) else sqrt(mean(x^2))
  spread <- setNames(vapply(design$x, size, 0), columns)
  for (k in which(spread > 0)) data[[columns[k]]] <- (design$x[[k]] - centre * mean(design$x[[k]])) / spread[k]
  data$side <- design$side
  intercept <- if (centre) "1" else c("0", if (!is.null(design$side)) "side")
  formula <- reformulate(c(intercept, columns[spread > 0], sprintf("(1|%s)", groups)), "y")
  fit <- switch(layout,
    by_side = glmer(formula, data, binomial, control = control),
    symmetric = glmer_signed(formula, data, design$minus, design$times),
    by_phrase = lmer(formula, data, REML = FALSE)
  )
  kept <- intersect(columns, names(fixef(fit)))
  terms <- names(design$x)[match(kept, columns)]
  slopes <- matrix(NA, length(kept), 4, dimnames = list(NULL, c("estimate", "lme4_se", "se", "p")))
  for (k in seq_along(kept)) {
    own_fit <- coef(summary(fit))[kept[k], 1:2]
    test <- if (layout == "by_side") c(own_fit[2], 2 * pnorm(-abs(own_fit[1] / own_fit[2]))) else
      calibrated(fit, layout, known, kept[k], terms[k], terms, own_fit[1], own_fit[2])
    slopes[k, ] <- c(c(own_fit, test[1]) / spread[kept[k]], test[2])
  }
  sds <- as.data.frame(VarCorr(fit))
  table <- data.frame(
    term = c("loglik", terms, paste("sd", sds$grp)),
    rbind(c(logLik(fit), NA, NA, NA), slopes, cbind(sds$sdcor, NA, NA, NA))
  )
  cat(sprintf("\n%s (%s): log-likelihood %.3f; Phraselab's is %.3f\n", name, layout, logLik(fit),
              phraselab))
  print(table[-1, ], row.names = FALSE, digits = 4)
  results <<- rbind(results, data.frame(layout, model = name, table))
  write.csv(results, "lme4-results.csv", row.names = FALSE, na = "", fileEncoding = "UTF-8")
  invisible(fit)
}
