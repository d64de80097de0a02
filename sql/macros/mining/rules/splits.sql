{# A split is a frequent itemset cut into an antecedent and a consequent, known by their keys. #}


{# True where part / whole is at least the fraction `threshold`, in exact arithmetic. #}
{% macro reaches(d, part, whole, threshold) -%}
{% if threshold.numerator < 1000 and threshold.denominator < 1000 -%}
{{ part }} * {{ threshold.denominator }} >= {{ whole }} * {{ threshold.numerator }}
{%- else -%}
{{ d.wide(part) }} * {{ threshold.denominator }} >= {{ d.wide(whole) }} * {{ threshold.numerator }}
{%- endif %}
{%- endmacro %}


{# One row per confident split with one item in the consequent. `followers` is a SELECT of the
   only codes that a consequent may hold. #}
{% macro first_splits(d, itemsets, min_confidence, followers=none) %}
WITH members AS (
    {% set rows = d.spread(d, itemsets, ['itemset_key', 'size', 'basket_count', 'codes'], itemsets.rows | default(0)) %}
    {{ d.explode('codes', 'code', rows ~ ' AS itemsets', 'itemset_key, size, basket_count') }}
    WHERE size > 1
),
splits AS (
    SELECT
        itemset_key, size, basket_count,
        CAST(0 AS BIGINT) AS consequent_prefix_key,
        {{ d.code_key('code') }} AS consequent_key,
        code AS last_code
    FROM members
    {% if followers %}
    WHERE code IN ({{ followers }})
    {% endif %}
)
{{ sqlmine.confident_splits(d, itemsets, min_confidence) }}
{% endmacro %}


{# One row per confident split whose consequent has one item more than those of `previous`.
   Confidence can only fall as a consequent grows, so this is Apriori-Gen on consequents. #}
{% macro next_splits(d, previous, itemsets, min_confidence, batch=0, batches=1) %}
WITH splits AS (
    SELECT
        a.itemset_key, a.size, a.basket_count,
        a.consequent_key AS consequent_prefix_key,
        {{ sqlmine.toggled(d, 'a.consequent_key', 'b.last_code') }} AS consequent_key,
        b.last_code
    FROM {{ previous }} AS a
    JOIN {{ d.lookup(previous) }} AS b
        ON b.itemset_key = a.itemset_key
        AND b.consequent_prefix_key = a.consequent_prefix_key
        AND b.last_code > a.last_code
    {% if batches > 1 %}
    WHERE abs({{ d.remainder('a.itemset_key', batches) }}) = {{ batch }} AND abs({{ d.remainder('b.itemset_key', batches) }}) = {{ batch }}
    {% endif %}
)
{{ sqlmine.confident_splits(d, itemsets, min_confidence) }}
{% endmacro %}


{# One row per row of the caller's CTE `splits` that leaves an antecedent and reaches the confidence. #}
{% macro confident_splits(d, itemsets, min_confidence) %}
SELECT splits.*, antecedent.itemset_key AS antecedent_key, antecedent.basket_count AS antecedent_count
FROM splits
JOIN {{ d.lookup(itemsets) }} AS antecedent
    ON antecedent.itemset_key = {{ d.xor('splits.itemset_key', 'splits.consequent_key') }}
WHERE {{ sqlmine.reaches(d, 'splits.basket_count', 'antecedent.basket_count', min_confidence) }}
{% endmacro %}


{# One row per split of any of the tables, with the number that it will have as a rule. #}
{% macro all_splits(d, tables) %}
SELECT {{ d.rule_id() }} AS rule_id, splits.*
FROM ({{ sqlmine.stacked(tables, 'itemset_key, antecedent_key, consequent_key, size, basket_count, antecedent_count') }}) AS splits
{% endmacro %}


{# One row per code that a consequent may hold. #}
{% macro follower_codes(d, items) %}SELECT code FROM {{ d.lookup(items) }} WHERE in_consequent{% endmacro %}
