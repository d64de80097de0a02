{# --control-for and --control-for-size. Itemsets are counted from bitmaps of pairs, as in
   search/bitmaps.sql, but here each stratum has blocks of its own. #}


{# One row per block of each frequent pair's bitmap over a batch of the baskets. #}
{% macro stratum_bitmaps(d, members, batch, itemsets) %}
WITH firsts AS (
    SELECT
        basket_id, code, stratum_id, plane,
        CAST(row_number() OVER (PARTITION BY code, stratum_id, plane {{ d.any_order() }}) - 1 AS INTEGER) AS position
    FROM ({{ sqlmine.members_at(d, members, batch, itemsets, 2, 'first_code') }}) AS members
    {{ sqlmine.join_planes(d, members.planes) }}
),
marks AS (
    SELECT
        pairs.itemset_key,
        firsts.stratum_id,
        (CAST({{ d.shift_right('position', 9) }} AS BIGINT) * {{ batch.batches }} + {{ batch.index }}) * 64 + plane AS block,
        {{ d.bitmap_with_bit(d.bit_and('position', 511)) | indent(8) }}
    FROM firsts
    JOIN ({{ sqlmine.members_at(d, members, batch, itemsets, 2, 'last_code') }}) AS others
        ON others.basket_id = firsts.basket_id AND others.code > firsts.code
    JOIN {{ d.lookup(itemsets) }} AS pairs ON pairs.first_code = firsts.code AND pairs.last_code = others.code
    WHERE pairs.size = 2
)
SELECT itemset_key, stratum_id, block, {{ d.bitmap_or() | indent }}
FROM marks
GROUP BY itemset_key, stratum_id, block
{% endmacro %}


{# One row per frequent item and stratum that has it: (itemset_key, stratum_id, basket_count). #}
{% macro items_by_stratum(d, members) %}
SELECT {{ d.code_key('code') }} AS itemset_key, stratum_id, CAST(sum(weight) AS BIGINT) AS basket_count
FROM {{ members.table }}
GROUP BY code, stratum_id
{% endmacro %}


{# One row per itemset of `size` items (2 or more) and stratum that has it, with the same columns. #}
{% macro itemsets_by_stratum(d, members, itemsets, size, bitmaps) %}
{% set places = range(2, size + 1) %}
WITH itemsets AS (
    SELECT
        {% for place in places %}
        {{ sqlmine.toggled(d, d.code_key('first_code'), d.element('codes', place)) }} AS pair_{{ place }},
        {% endfor %}
        itemset_key
    FROM {{ itemsets }}
    WHERE size = {{ size }}
),
blocks AS (
    SELECT itemsets.itemset_key, bitmap_2.stratum_id, bitmap_2.block, {{ d.bitmap_and('bitmap_', places) | indent(8) }}
    FROM {{ bitmaps }} AS bitmap_2
    JOIN itemsets ON itemsets.pair_2 = bitmap_2.itemset_key
    {% for place in places[1:] %}
    LEFT JOIN (
        SELECT * FROM {{ bitmaps }} WHERE itemset_key IN (SELECT pair_{{ place }} FROM itemsets)
    ) AS bitmap_{{ place }}
        ON bitmap_{{ place }}.itemset_key = itemsets.pair_{{ place }}
        AND {{ sqlmine.same_columns('bitmap_' ~ place, 'bitmap_2', ['stratum_id', 'block']) }}
    {% endfor %}
)
SELECT itemset_key, stratum_id, {{ sqlmine.bits_in_both(d, members, 'blocks', 'blocks') }} AS basket_count
FROM blocks
WHERE {{ d.bitmap_count('blocks', 'blocks') }} > 0
GROUP BY itemset_key, stratum_id
{% endmacro %}


{# One row per rule, with its Mantel-Haenszel odds ratio over the strata, and the 95% interval of
   Robins, Breslow and Greenland. A stratum that lacks either side adds nothing to them.

   For a test within the strata, it also has the `mean` and the `variance` of the rule's count if
   its sides are independent in each, and the `lowest` and `highest` that the count could be. #}
{% macro adjusted_rules(d, rules, counts, baskets) %}
WITH strata AS (
    SELECT stratum_id, {{ d.real('sum(weight)') }} AS baskets FROM {{ baskets }} GROUP BY stratum_id
),
margins AS (
    SELECT
        rules.rule_id,
        {{ d.real('antecedent.basket_count') }} AS x,
        {{ d.real('coalesce(consequent.basket_count, 0)') }} AS y,
        {{ d.real('coalesce(whole.basket_count, 0)') }} AS xy,
        strata.baskets AS n
    FROM {{ counts }} AS antecedent
    JOIN strata ON strata.stratum_id = antecedent.stratum_id
    JOIN {{ d.lookup(rules) }} AS rules ON rules.antecedent_key = antecedent.itemset_key
    LEFT JOIN (SELECT * FROM {{ counts }} WHERE itemset_key IN (SELECT consequent_key FROM {{ d.lookup(rules) }})) AS consequent
        ON consequent.itemset_key = rules.consequent_key AND consequent.stratum_id = antecedent.stratum_id
    LEFT JOIN {{ d.lookup(counts) }} AS whole
        ON whole.itemset_key = rules.itemset_key AND whole.stratum_id = antecedent.stratum_id
),
terms AS (
    SELECT
        rule_id,
        xy * (n - x - y + xy) / n AS agree,
        (x - xy) * (y - xy) / n AS disagree,
        (n - x - y + 2 * xy) / n AS share_agreeing,
        x * y / n AS mean,
        x * y * (n - x) * (n - y) / (n * n * greatest(n - 1, 1)) AS variance,
        greatest(x + y - n, 0) AS lowest,
        least(x, y) AS highest
    FROM margins
),
pooled AS (
    SELECT
        rule_id,
        {% for moment in ['mean', 'variance', 'lowest', 'highest'] %}
        sum({{ moment }}) AS {{ moment }},
        {% endfor %}
        {{ sqlmine.ratio(d, 'sum(agree)', 'sum(disagree)') }} AS odds,
        CASE WHEN sum(agree) > 0 AND sum(disagree) > 0 THEN exp(least(700, 1.959963984540054 * sqrt(
            sum(share_agreeing * agree) / (2 * sum(agree) * sum(agree))
            + sum(share_agreeing * disagree + (1 - share_agreeing) * agree) / (2 * sum(agree) * sum(disagree))
            + sum((1 - share_agreeing) * disagree) / (2 * sum(disagree) * sum(disagree))
        ))) END AS spread
    FROM terms
    GROUP BY rule_id
)
SELECT
    rules.*,
    mean, variance, lowest, highest,
    odds AS adjusted_odds_ratio,
    odds / spread AS adjusted_odds_ratio_low,
    odds * spread AS adjusted_odds_ratio_high
FROM {{ rules }} AS rules
JOIN pooled ON pooled.rule_id = rules.rule_id
{% endmacro %}


{# One row per adjusted rule that the strata do not account for. #}
{% macro unconfounded_rules(rules) %}
SELECT * FROM ({{ rules }}) AS rules WHERE coalesce(adjusted_odds_ratio_low, adjusted_odds_ratio) > 1
{% endmacro %}
