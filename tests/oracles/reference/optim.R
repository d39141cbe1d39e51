# Writes optim.csv: where R's own BFGS stands after some iterations, on Definition 1's likelihood.
# Run it in this folder, with `Rscript optim.R`.

# At each row of `points`. Complex points give the exact gradient, by the complex-step method.
log_likelihood <- function(points, quotes) {
  p <- as.list(as.data.frame(points))
  level <- 100 * (round((quotes$ask - quotes$bid) / 0.01) - 1) / ((quotes$ask + quotes$bid) / 2)
  asks <- diff(quotes$ask)
  bids <- diff(quotes$bid)
  types <- max.col(cbind(asks > 0, asks < 0, bids > 0, bids < 0))
  gaps <- diff(quotes$time)
  ask_up <- ask_down <- bid_up <- bid_down <- total <- 0 * p$mu # the excitations, and the result
  for (i in seq_along(gaps)) {
    left <- exp(-p$beta * gaps[i])
    base <- p$eta * level[i]
    area <- (ask_up + ask_down + bid_up + bid_down) * (1 - left) / p$beta
    ask_up <- ask_up * left
    ask_down <- ask_down * left
    bid_up <- bid_up * left
    bid_down <- bid_down * left
    own <- switch(types[i], p$mu + ask_up, base + ask_down, base + bid_up, p$mu + bid_down)
    total <- total + log(own) - area - 2 * (p$mu + base) * gaps[i]
    if (types[i] == 1) {
      ask_up <- ask_up + p$alpha_s1
      ask_down <- ask_down + p$alpha_w1
      bid_up <- bid_up + p$alpha_w2
    } else if (types[i] == 4) {
      bid_down <- bid_down + p$alpha_s1
      bid_up <- bid_up + p$alpha_w1
      ask_down <- ask_down + p$alpha_w2
    } else {
      ask_up <- ask_up + if (types[i] == 2) p$alpha_m else p$alpha_s2
      bid_down <- bid_down + if (types[i] == 2) p$alpha_s2 else p$alpha_m
      ask_down <- bid_up <- p$xi * level[i + 1]
    }
  }
  total
}

search <- function(file, start, iterations) {
  quotes <- read.csv(file)
  value <- function(x) -suppressWarnings(log_likelihood(t(x), quotes))
  gradient <- function(x) -Im(log_likelihood(t(replicate(9, x)) + diag(9) * 1e-30i, quotes)) / 1e-30
  control <- list(maxit = iterations, reltol = 1.49e-8)
  end <- optim(start, value, gradient, method = "BFGS", control = control)
  data.frame(
    file, iterations,
    converged = end$convergence == 0,
    evaluations = end$counts[[1]], gradient_evaluations = end$counts[[2]],
    log_likelihood = -end$value, start = t(start), end = t(end$par)
  )
}

parameters <- c("mu", "eta", paste0("alpha_", c("s1", "s2", "m", "w1", "w2")), "beta", "xi")
truths <- list(
  slow.csv = c(0.08, 0.1, 4, 26, 5, 11, 7, 50, 2.7),
  fast.csv = c(0.17, 0.14, 200, 250, 150, 300, 330, 1200, 50)
)
limits <- list(slow.csv = c(6, 200), fast.csv = c(6, 30))
set.seed(0)
rows <- NULL
for (file in names(truths)) {
  for (draw in 1:6) {
    start <- setNames(signif(truths[[file]] * rlnorm(9), 3), parameters)
    for (iterations in limits[[file]]) rows <- rbind(rows, search(file, start, iterations))
  }
}
write.csv(rows, "optim.csv", row.names = FALSE, quote = FALSE)
