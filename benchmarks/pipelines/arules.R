# Waits for "items min_count min_confidence" on standard input, then mines the files of arules.py.
suppressPackageStartupMessages(library(arules))

read_integers <- function(name) readBin(name, "integer", file.size(name) / 4)

write_itemsets <- function(itemsets, name) {
  writeBin(itemsets@data@i, paste0(name, ".codes"))
  writeBin(itemsets@data@p, paste0(name, ".offsets"))
}

cat("ready\n")
given <- scan(file("stdin"), n = 3, quiet = TRUE)
offsets <- read_integers("baskets.offsets")
total <- length(offsets) - 1L
baskets <- new(
  "transactions",
  data = new(
    "ngCMatrix",
    i = read_integers("baskets.codes"), p = offsets, Dim = c(as.integer(given[1]), total)
  ),
  itemInfo = data.frame(labels = as.character(seq_len(given[1])))
)

itemsets <- apriori(
  baskets,
  parameter = list(
    target = "frequent itemsets", support = (given[2] - 0.5) / total, maxlen = 100, maxtime = 0
  ),
  control = list(verbose = FALSE)
)
rules <- ruleInduction(itemsets, confidence = given[3])

write_itemsets(items(itemsets), "itemsets")
writeBin(quality(itemsets)$support, "itemsets.support")
write_itemsets(lhs(rules), "antecedents")
write_itemsets(rhs(rules), "consequents")
for (measure in c("support", "confidence", "lift")) {
  writeBin(quality(rules)[[measure]], paste0("rules.", measure))
}
