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
left <- match(answers$left, phrases$phrase)
right <- match(answers$right, phrases$phrase)
chose_right <- as.numeric(answers$chosen == answers$right)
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

# Each layout gives an outcome, predictor columns, groups, and the groups that are subtracted.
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

symmetric <- function(predictors, known) {
  rows <- known[left] & known[right]
  difference <- function(name) values(name)[right[rows]] - values(name)[left[rows]]
  list(y = chose_right[rows], x = sapply(predictors, difference, simplify = FALSE),
       groups = c(list(annotator = answers$annotator[rows]), lapply(words, `[`, right[rows])),
       minus = lapply(words, `[`, left[rows]))
}

by_phrase <- function(predictors, known) {
  list(y = score[known], x = sapply(predictors, function(name) values(name)[known], simplify = FALSE),
       groups = lapply(words, `[`, known))
}

# With lme4's default tolerance, standard errors can be a few per cent off.
control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)

# A formula cannot state signed effects, so this replaces their rows of lme4's matrix Zt.
glmer_signed <- function(formula, data, minus) {
  parts <- glFormula(formula, data, family = binomial)
  terms <- parts$reTrms
  blocks <- lapply(names(terms$cnms), function(name) {
    if (is.null(minus[[name]])) return(fac2sparse(factor(data[[name]])))
    all_levels <- sort(unique(c(data[[name]], minus[[name]])))
    terms$flist[[name]] <<- factor(data[[name]], all_levels)
    indicators <- function(group) fac2sparse(factor(group, all_levels), drop.unused.levels = FALSE)
    drop0(indicators(data[[name]]) - indicators(minus[[name]]))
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

results <- NULL

refit <- function(name, layout, phraselab, predictors, complete) {
  design <- match.fun(layout)(predictors, has(complete))
  # A group needs a level that recurs, signs that do not cancel, and no earlier twin.
  seen <- sapply(names(design$groups), simplify = FALSE, function(group) {
    levels <- c(design$groups[[group]], design$minus[[group]])
    match(levels, unique(levels))
  })
  estimable <- !duplicated(seen) & sapply(names(seen), function(group) {
    max(seen[[group]]) > 1 && anyDuplicated(seen[[group]]) > 0 &&
      !identical(design$groups[[group]], design$minus[[group]])
  })
  data <- data.frame(y = design$y, design$groups[estimable])
  # lme4 needs scaled predictors; the estimates below are back in the original units.
  columns <- sprintf("x%d", seq_along(design$x))
  spread <- setNames(vapply(design$x, sd, 0), columns)
  for (k in which(spread > 0)) data[[columns[k]]] <- as.vector(scale(design$x[[k]]))
  formula <- reformulate(c(columns[spread > 0], sprintf("(1|%s)", names(which(estimable)))), "y")
  fit <- switch(layout,
    by_side = glmer(formula, data, binomial, control = control),
    symmetric = glmer_signed(formula, data, design$minus),
    by_phrase = lmer(formula, data, REML = FALSE)
  )
  slopes <- coef(summary(fit))[-1, 1:2, drop = FALSE]
  slopes <- slopes / spread[rownames(slopes)]
  sds <- as.data.frame(VarCorr(fit))
  table <- data.frame(
    term = c("loglik", names(design$x)[match(rownames(slopes), columns)], paste("sd", sds$grp)),
    estimate = c(logLik(fit), slopes[, 1], sds$sdcor),
    se = c(NA, slopes[, 2], rep(NA, nrow(sds)))
  )
  cat(sprintf("\n%s (%s): log-likelihood %.3f; Phraselab's is %.3f\n", name, layout, logLik(fit),
              phraselab))
  print(table[-1, ], row.names = FALSE, digits = 4)
  results <<- rbind(results, data.frame(layout, model = name, table))
  write.csv(results, "lme4-results.csv", row.names = FALSE, na = "", fileEncoding = "UTF-8")
  invisible(fit)
}
