{# The aggregate that makes an array of items. Decimals need their `item_type`, or lose their scale. #}
{% macro sorted_items(d, item, item_type) -%}
{{ d.exact_cast(d.collect_sorted(item), item_type, true) if item_type else d.collect_sorted(item) }}
{%- endmacro %}


{# One row per key of `itemsets`: its items in place of codes, and what they are allowed to be.
   Fewer rows than `itemsets` has would mean that two itemsets share a key. #}
{% macro decoded_itemsets(d, itemsets, items, item='item', item_type=none) %}
WITH members AS ({{ d.explode('codes', 'code', d.spread(d, itemsets, ['itemset_key', 'basket_count', 'codes'], itemsets.rows | default(0)) ~ ' AS itemsets', 'itemset_key, basket_count') }})
SELECT
    itemset_key,
    {{ sqlmine.sorted_items(d, item, item_type) }} AS items,
    CAST(count(*) AS INTEGER) AS size,
    max(basket_count) AS basket_count,
    max(segment_id) AS segment_id,
    bool_and(in_antecedent) AS in_antecedent,
    bool_or(is_anchor) AS has_anchor
FROM members
JOIN {{ d.lookup(items) }} AS items ON items.code = members.code
GROUP BY itemset_key
{% endmacro %}


{# NAME_itemsets: one row per itemset with an anchor, or with `only_antecedents` per itemset that
   could be one. `unkept` is a SELECT of keys to leave out, and `totals` a table with further `columns`. #}
{% macro itemsets_table(d, decoded, segments, segmented, unkept=none, totals=none, columns=[], only_antecedents=false) %}
SELECT
    {% if segmented %}
    segments.segment,
    {% endif %}
    itemsets.items,
    itemsets.size,
    itemsets.basket_count,
    {{ d.real('itemsets.basket_count') }} / segments.baskets AS support
    {% for column in columns %}
    , totals.{{ column }}
    {% endfor %}
FROM {{ decoded }} AS itemsets
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = itemsets.segment_id
{% if totals %}
JOIN {{ d.lookup(totals) }} AS totals ON totals.itemset_key = itemsets.itemset_key
{% endif %}
WHERE {{ 'itemsets.in_antecedent' if only_antecedents else 'itemsets.has_anchor' }}
{% if unkept %}
  AND NOT EXISTS (SELECT 1 FROM ({{ unkept }}) AS unkept WHERE unkept.itemset_key = itemsets.itemset_key)
{% endif %}
{% endmacro %}


{# One row per rule, with those `columns` of its itemset's `totals`. #}
{% macro totalled_rules(d, rules, totals, columns) %}
SELECT rules.*, totals.{{ columns | join(', totals.') }}
FROM ({{ rules }}) AS rules
JOIN {{ d.lookup(totals) }} AS totals ON totals.itemset_key = rules.itemset_key
{% endmacro %}


{# One row per split that the options allow, with its two sides and all four counts. #}
{% macro allowed_splits(d, splits, decoded, segments, segmented, min_lift=none, max_antecedent=none) %}
SELECT
    splits.*,
    {% if segmented %}
    segments.segment,
    {% endif %}
    segments.segment_id,
    segments.baskets,
    antecedent.items AS antecedent,
    consequent.items AS consequent,
    consequent.basket_count AS consequent_count
FROM ({{ splits }}) AS splits
JOIN {{ d.lookup(decoded) }} AS antecedent ON antecedent.itemset_key = splits.antecedent_key
JOIN {{ d.lookup(decoded) }} AS consequent ON consequent.itemset_key = splits.consequent_key
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = consequent.segment_id
WHERE antecedent.in_antecedent
{% if max_antecedent %}
  AND antecedent.size <= {{ max_antecedent }}
{% endif %}
{% if min_lift %}
  AND {{ sqlmine.reaches(
      d, d.wide('splits.basket_count') ~ ' * segments.baskets',
      d.wide('splits.antecedent_count') ~ ' * consequent.basket_count', min_lift
  ) }}
{% endif %}
{% endmacro %}


{# One row per row of `rules`, a SELECT with the columns of `allowed_splits` and those that `extra`
   names: what `rules_table` needs of it. #}
{% macro counted_rules(rules, segmented, extra=[]) %}
SELECT
    rule_id, {{ 'segment, ' if segmented else '' }}antecedent, consequent,
    {{ (['basket_count', 'antecedent_count', 'consequent_count', 'baskets'] + extra) | join(', ') }}
FROM ({{ rules }}) AS rules
{% endmacro %}


{# NAME_rules: one row per row of `rules`, a SELECT with the columns of `counted_rules`. #}
{% macro rules_table(d, rules, segmented, extra=[]) %}
{% set both, left, right = d.real('basket_count'), d.real('antecedent_count'), d.real('consequent_count') %}
SELECT
    rule_id,
    {% if segmented %}
    segment,
    {% endif %}
    antecedent,
    consequent,
    basket_count,
    antecedent_count,
    consequent_count,
    {{ both }} / baskets AS support,
    {{ both }} / antecedent_count AS confidence,
    {{ both }} * baskets / ({{ left }} * consequent_count) AS lift,
    ({{ both }} * baskets - {{ left }} * consequent_count) / baskets / baskets AS leverage,
    CASE
        WHEN basket_count = antecedent_count THEN {{ d.real("'Infinity'") }}
        ELSE {{ left }} * (baskets - {{ right }}) / (baskets * ({{ left }} - basket_count))
    END AS conviction
    {% for column in extra %}
    , {{ column }}
    {% endfor %}
FROM ({{ rules }}) AS rules
{% endmacro %}
