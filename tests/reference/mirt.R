# Writes mirt.json, R mirt's figures for the simulated data of tests/test_irt_reference.py:
#   python tests/test_irt_reference.py SCRATCH && Rscript tests/reference/mirt.R SCRATCH > tests/reference/mirt.json
suppressMessages(library(mirt))
folder <- commandArgs(TRUE)[1]
read <- function(name) read.csv(file.path(folder, paste0(name, ".csv")))
fit <- function(y, type, ...) mirt(y, 1, type, SE = TRUE, TOL = 1e-8, verbose = FALSE, technical = list(NCYCLES = 20000), ...)

figures <- function(model, errors = TRUE) {
  items <- head(coef(model, IRTpars = TRUE, printSE = TRUE), -1)
  column <- function(row, name) sapply(items, function(item) item[row, name])
  scores <- fscores(model, full.scores.SE = TRUE)[1:20, ]
  out <- list(log_likelihood = logLik(model), a = column(1, "a"), b = column(1, "b"), c = column(1, "g"),
              theta = scores[, 1], se = scores[, 2], population = coef(model)$GroupPars[1, ])
  if (errors) c(out, list(se_a = column(2, "a"), se_b = column(2, "b"))) else out
}
item_fit <- function(model) {
  table <- itemfit(model, c("S_X2", "infit"))
  list(s_x2 = table$S_X2, s_x2_df = table$df.S_X2, infit = table$infit, outfit = table$outfit,
       q3_with_first = residuals(model, type = "Q3", verbose = FALSE)[1, -1])
}

rasch <- fit(read("rasch"), "Rasch")
two <- fit(read("2pl"), "2PL")
y <- read("anchored"); anchors <- read("anchors")
values <- mirt(y, 1, "2PL", pars = "values")
for (row in seq_len(nrow(anchors))) {
  own <- values$item == anchors$item_id[row] & values$name %in% c("a1", "d")
  values$value[own] <- c(anchors$a[row], -anchors$a[row] * anchors$b[row])
  values$est[own] <- FALSE
}
values$est[values$item == "GROUP"] <- TRUE

results <- list(rasch = c(figures(rasch), item_fit(rasch)), "2pl" = c(figures(two), item_fit(two)),
                "3pl" = figures(fit(read("3pl"), "3PL")), missing = figures(fit(read("missing"), "2PL")),
                anchored = figures(fit(y, "2PL", pars = values), errors = FALSE))
anchored_errors <- coef(fit(y, "2PL", pars = values), IRTpars = TRUE, printSE = TRUE)[-seq_len(nrow(anchors))]
results$anchored$free_se_b <- sapply(head(anchored_errors, -1), function(item) item[2, "b"])

numbers <- function(x) paste0("[", paste(ifelse(is.na(x), "null", sprintf("%.5f", x)), collapse = ", "), "]")
entries <- function(x, show, indent) paste0(indent, '"', names(x), '": ', sapply(x, show), collapse = ",\n")
cat(sprintf('{\n"version": "%s",\n%s\n}\n', packageVersion("mirt"),
            entries(results, function(case) paste0("{\n", entries(case, numbers, "  "), "\n}"), "")))
