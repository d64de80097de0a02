{# What a level proves about the levels above it. One row per kind of prefix:
     siblings    how many itemsets of the level share such a prefix
     sure        how many of their last items can be added to the prefix in any combination
     confident   whether every split of those combinations reaches `min_confidence`
     prefixes    how many such prefixes there are

   Adding an item loses some of the prefix's baskets. Items whose losses together leave the
   minimum count are frequent in every combination. #}
{% macro outlook(d, level, prefixes, singles, segments, min_confidence) %}
WITH losses AS (
    SELECT
        level.prefix_key,
        segments.min_count,
        prefix.basket_count AS prefix_count,
        greatest(first_item.basket_count, last_item.basket_count) AS item_count,
        sum(prefix.basket_count - level.basket_count) OVER (
            PARTITION BY level.prefix_key ORDER BY level.basket_count DESC ROWS UNBOUNDED PRECEDING
        ) AS lost
    FROM {{ level }} AS level
    JOIN {{ prefixes }} AS prefix ON prefix.itemset_key = level.prefix_key
    JOIN {{ singles }} AS first_item ON first_item.first_code = level.first_code
    JOIN {{ singles }} AS last_item ON last_item.first_code = level.last_code
    JOIN {{ segments }} AS segments ON segments.segment_id = level.segment_id
),
per_prefix AS (
    SELECT
        count(*) AS siblings,
        count(CASE WHEN prefix_count - lost >= min_count THEN 1 END) AS sure,
        {{ sqlmine.reaches(
            d, 'min(CASE WHEN prefix_count - lost >= min_count THEN prefix_count - lost END)',
            'max(CASE WHEN prefix_count - lost >= min_count THEN item_count END)', min_confidence
        ) }} AS confident
    FROM losses
    GROUP BY prefix_key
)
SELECT siblings, sure, confident, count(*) AS prefixes
FROM per_prefix
GROUP BY siblings, sure, confident
{% endmacro %}
