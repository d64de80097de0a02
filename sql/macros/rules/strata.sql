{# One row per rule, with its Mantel-Haenszel odds ratio over the strata, and the 95% interval of
   Robins, Breslow and Greenland. A stratum without the antecedent adds nothing to either. #}
{% macro adjusted_rules(d, rules, totals, baskets) %}
WITH counts AS {{ d.once() }} (
    SELECT itemset_key, stratum_id, {{ d.real('sum(basket_count)') }} AS baskets
    FROM {{ totals }}
    GROUP BY itemset_key, stratum_id
),
strata AS (
    SELECT stratum_id, {{ d.real('sum(weight)') }} AS baskets FROM {{ baskets }} GROUP BY stratum_id
),
margins AS (
    SELECT
        rules.itemset_key, rules.consequent_key,
        antecedent.baskets AS x,
        coalesce(consequent.baskets, 0) AS y,
        coalesce(whole.baskets, 0) AS xy,
        strata.baskets AS n
    FROM ({{ rules }}) AS rules
    JOIN counts AS antecedent ON antecedent.itemset_key = rules.antecedent_key
    JOIN strata ON strata.stratum_id = antecedent.stratum_id
    LEFT JOIN counts AS consequent
        ON consequent.itemset_key = rules.consequent_key AND consequent.stratum_id = antecedent.stratum_id
    LEFT JOIN counts AS whole
        ON whole.itemset_key = rules.itemset_key AND whole.stratum_id = antecedent.stratum_id
),
terms AS (
    SELECT
        itemset_key, consequent_key,
        xy * (n - x - y + xy) / n AS agree,
        (x - xy) * (y - xy) / n AS disagree,
        (n - x - y + 2 * xy) / n AS share_agreeing
    FROM margins
),
pooled AS (
    SELECT
        itemset_key, consequent_key,
        {{ sqlmine.ratio(d, 'sum(agree)', 'sum(disagree)') }} AS odds,
        CASE WHEN sum(agree) > 0 AND sum(disagree) > 0 THEN exp(least(700, 1.959963984540054 * sqrt(
            sum(share_agreeing * agree) / (2 * sum(agree) * sum(agree))
            + sum(share_agreeing * disagree + (1 - share_agreeing) * agree) / (2 * sum(agree) * sum(disagree))
            + sum((1 - share_agreeing) * disagree) / (2 * sum(disagree) * sum(disagree))
        ))) END AS spread
    FROM terms
    GROUP BY itemset_key, consequent_key
)
SELECT
    rules.*,
    odds AS adjusted_odds_ratio,
    odds / spread AS adjusted_odds_ratio_low,
    odds * spread AS adjusted_odds_ratio_high
FROM ({{ rules }}) AS rules
JOIN pooled ON pooled.itemset_key = rules.itemset_key AND pooled.consequent_key = rules.consequent_key
{% endmacro %}
