"""An R script that refits a forced-choice export in lme4, as an independent check."""

import json
from collections.abc import Iterable

from phraselab.stats.choice.results import Analysis

SCRIPT = """\
# Refits this study's logit models in lme4, beside Phraselab's log-likelihoods.
# Run it in the folder of the export:  Rscript analysis.R [MODEL ...]
# lme4 may need hours for one model of a large study. It cannot state the symmetric model.
library(lme4)

read <- function(file) {
  read.csv(file, colClasses = "character", na.strings = character(), check.names = FALSE,
           encoding = "UTF-8")
}
answers <- subset(read("judgments.csv"), gold == "false" & excluded == "false")
phrases <- read("predictors.csv")

refit <- function(name, predictors, complete, groups, loglik) {
  wanted <- commandArgs(trailingOnly = TRUE)
  if (length(wanted) && !(name %in% wanted)) return(invisible())
  d <- data.frame(chose_right = as.integer(answers$chosen == answers$right),
                  annotator = answers$annotator)
  present <- rep(TRUE, nrow(d))
  fixed <- character()
  for (side in c("left", "right")) {
    shown <- phrases[match(answers[[side]], phrases$phrase), ]
    d[[paste0("phrase_", side)]] <- answers[[side]]
    for (word in c("adjective", "noun")) {  # a phrase that is not two words stands in for both
      d[[paste0(word, "_", side)]] <- ifelse(shown[[word]] == "", answers[[side]], shown[[word]])
    }
    for (predictor in complete) present <- present & shown[[predictor]] != ""
    for (predictor in predictors) {
      # Standardised, which lme4 needs. It changes the coefficients' units and not the fit.
      column <- make.names(paste0(predictor, "_", side))
      d[[column]] <- as.vector(scale(as.numeric(shown[[predictor]])))
      fixed <- c(fixed, column)
    }
  }
  formula <- reformulate(c("1", fixed, sprintf("(1 | %s)", groups)), "chose_right")
  model <- glmer(formula, d[present, ], binomial, control = glmerControl(optimizer = "bobyqa"))
  print(summary(model), correlation = FALSE)
  cat(sprintf("\\n%s\\trows %d\\tlme4 %.4f\\tPhraselab %.4f\\n\\n", name, nobs(model), logLik(model),
              loglik))
}

"""


def lme4_script(analysis: Analysis) -> str:
    calls = [
        f"refit({_quoted(model['name'])}, {_vector(model['predictors'])},\n"
        f"      complete = {_vector(model['complete'])},\n"
        f"      groups = {_vector(model['sd'])}, loglik = {model['loglik']:.4f})\n"
        for model in analysis["models"]
        if model["role"] != "symmetric"
    ]
    return SCRIPT + ("".join(calls) or 'cat("There were too few answers to fit a model.\\n")\n')


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # R escapes strings as JSON does


def _vector(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(_quoted, texts))})"
