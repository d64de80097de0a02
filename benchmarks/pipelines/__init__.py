"""Each miner, used as its best user would use it.

A pipeline is a function of an open connection and a workload. It reads the table `lines`, and
commits `mined_itemsets` (items, basket_count) and `mined_rules` (antecedent, consequent,
basket_count, confidence, lift). A module's `prepare`, if it has one, runs before the clock starts.
"""
