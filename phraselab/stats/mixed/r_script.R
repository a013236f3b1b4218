# Refits mixed models that Phraselab fitted, and prints both log-likelihoods for each.
# Run it with Rscript in the folder of its data. It needs lme4, lmerTest and ordinal.

suppressMessages(library(lme4))

# Every cell as text, without the quote that keeps a spreadsheet from running it.
read_cells <- function(path) {
  plain <- function(text) sub("^'(?='*[-=+@\t\r])", "", text, perl = TRUE)
  table <- read.csv(path, colClasses = "character", check.names = FALSE,
                    na.strings = character(), encoding = "UTF-8")
  table[] <- lapply(table, plain)
  setNames(table, plain(sub("^\ufeff", "", names(table))))
}

numbers <- function(text) suppressWarnings(as.numeric(text))

combined <- function(...) interaction(..., drop = TRUE, sep = ":")

columns_of <- function(effects, d) {
  as.data.frame(model.matrix(effects, model.frame(effects, d, na.action = na.pass)))
}

# At its default tolerance, glmer's standard errors can be a few per cent off.
precise <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)

# lme4 has no notation for an effect that is added for one column and subtracted for another.
# So it is given a grouping with the right levels, whose part of Z fit_signed then replaces.
stand_in <- function(d, added, subtracted) {
  used <- complete.cases(d)
  levels <- union(as.character(added[used]), as.character(subtracted[used]))
  factor(replace(rep(NA, nrow(d)), used, rep_len(levels, sum(used))))
}

fit_signed <- function(parts, d, ...) {
  sides <- list(...)
  d <- d[rownames(parts$fr), ]
  groups <- names(parts$reTrms$cnms)
  for (k in which(groups %in% names(sides))) {
    levels <- levels(parts$reTrms$flist[[groups[k]]])
    marks <- lapply(d[sides[[groups[k]]]], function(column) {
      Matrix::fac2sparse(factor(column, levels), drop.unused.levels = FALSE)
    })
    width <- length(parts$reTrms$cnms[[k]])
    effects <- (matrix(1, 1, length(levels)) %x% diag(width)) %*% parts$reTrms$Ztlist[[k]]
    parts$reTrms$Ztlist[[k]] <- Matrix::KhatriRao(marks[[1]] - marks[[2]], effects)
  }
  parts$reTrms$Zt <- do.call(rbind, parts$reTrms$Ztlist)
  if (is.null(parts$family)) {
    deviance <- do.call(mkLmerDevfun, parts)
    optimum <- optimizeLmer(deviance)
  } else {
    deviance <- do.call(mkGlmerDevfun, c(parts, list(control = precise)))
    optimizeGlmer(deviance)
    deviance <- updateGlmerDevfun(deviance, parts$reTrms)
    optimum <- optimizeGlmer(deviance, stage = 2, optimizer = "bobyqa")
  }
  mkMerMod(environment(deviance), optimum, parts$reTrms, fr = parts$fr)
}

report <- function(title, phraselab) {
  cat("\n==", title, "==\n")
  print(summary(models[[title]]))
  cat(sprintf("Log-likelihood: %.4f here, %.4f in Phraselab\n", logLik(models[[title]]), phraselab))
}
