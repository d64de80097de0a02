{# --value. Amounts differ from basket to basket, so each itemset's baskets are listed. #}


{# One row per frequent itemset of `size` items and basket of a share that holds it, with the value
   of its own lines. `shorter` is the same for one item fewer. #}
{% macro occurrences(members, share, itemsets, size, shorter) %}
WITH members AS ({{ sqlmine.members_at(members, share, itemsets, size, 'last_code') }})
SELECT
    itemsets.itemset_key, members.code AS last_code, members.basket_id,
    {{ 'shorter.value + ' if shorter else '' }}members.value AS value
{% if shorter %}
FROM (
    SELECT * FROM {{ shorter }} WHERE itemset_key IN (SELECT prefix_key FROM {{ itemsets }} WHERE size = {{ size }})
) AS shorter
JOIN members ON members.basket_id = shorter.basket_id AND members.code > shorter.last_code
{% else %}
FROM members
{% endif %}
JOIN {{ itemsets }} AS itemsets ON itemsets.last_code = members.code
    {{- ' AND itemsets.prefix_key = shorter.itemset_key' if shorter else '' }}
WHERE itemsets.size = {{ size }}
{% endmacro %}


{# One row per itemset of `amounts`, with the sum of its values there. #}
{% macro summed_values(amounts) %}
SELECT itemset_key, sum(value) AS value FROM {{ amounts }} GROUP BY itemset_key
{% endmacro %}


{# The same, as it is published. #}
{% macro itemset_values(d, amounts) %}
SELECT itemset_key, {{ d.real('value') }} AS value FROM ({{ sqlmine.summed_values(amounts) }}) AS sums
{% endmacro %}


{% macro valued_rules(rules, values) %}
SELECT rules.*, amounts.value
FROM ({{ rules }}) AS rules
JOIN {{ values }} AS amounts ON amounts.itemset_key = rules.itemset_key
{% endmacro %}
