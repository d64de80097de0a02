{# The sizes of the baskets that hold each item. docs/guides/findings.md explains the method.

   A basket's size is the number of its distinct items, frequent or not. Ancestors and excluded
   items do not count. A profile has a row per `code` and `band` of sizes, with the `baskets` there
   that hold the item. The code 0 stands for all baskets of a `segment_id`, and also has their
   `lines`, the sum of their sizes. #}


{# The band of a size: each size up to 8, then two bands to a doubling. Taking 0.5 off the square keeps
   the logarithm from being a whole number, which engines might round either way. #}
{% macro size_band(d, size) -%}
CASE
    WHEN {{ size }} <= 8 THEN CAST({{ size }} AS INTEGER)
    ELSE CAST(floor(ln({{ d.real(size) }} * {{ size }} - 0.5) / ln({{ d.real(2) }})) AS INTEGER) + 3
END
{%- endmacro %}


{# True for an item that adds to the size of a basket. `excluded` is a condition on an item. #}
{% macro adds_to_size(d, excluded, ancestry) -%}
{{ 'NOT ' ~ excluded if excluded else 'TRUE' }}
{%- if ancestry %} AND item NOT IN (SELECT ancestor FROM {{ d.lookup(ancestry) }}){% endif %}
{%- endmacro %}


{# One row per item that is coded or that `adds` to a size. An item without a code gets a negative
   one, so that a basket's one array gives both its codes and its size. #}
{% macro all_codes(d, item_lines, items, adds) %}
SELECT
    seen.segment_id, seen.item, seen.adds,
    coalesce(items.code, -CAST(row_number() OVER ({{ d.any_order() }}) AS INTEGER)) AS code
FROM (SELECT segment_id, item, {{ adds }} AS adds FROM {{ item_lines }}) AS seen
LEFT JOIN {{ d.lookup(items) }} AS items ON items.segment_id = seen.segment_id AND items.item = seen.item
WHERE seen.adds OR items.code IS NOT NULL
{% endmacro %}


{# One row per basket, in one of several `batches`, as from encoded_baskets, with its `size` and `band`.
   It may have no codes. `items` is a table of all_codes, and `carry` is as for encoded_baskets. #}
{% macro sized_baskets(d, lines, segments, items, has_ancestors, batch, batches, carry) %}
{% set kept = ((['segment_id'] if lines.segmented else []) + carry) | unique | list %}
WITH collected AS ({{ sqlmine.collected_codes(d, lines, segments, items, batch, batches, kept, has_ancestors) }})
{% set columns = (kept + (['weight'] if lines.weighted else []) + ['']) | join(', ') %}
{% set size = 'size' if has_ancestors else d.length('codes') %}
SELECT {{ d.with_rowid(batch, batches) }} {{ columns }}{{ d.positive_codes('codes') }} AS codes,
    CAST({{ size }} AS INTEGER) AS size, {{ sqlmine.size_band(d, size) | indent }} AS band
FROM (
    SELECT {{ columns }}{{ 'size, ' if has_ancestors else '' }}{{ d.without_repeats('codes') }} AS codes FROM collected
) AS baskets
{% endmacro %}


{# One row per `sized` basket that holds a coded item, as from encoded_baskets. #}
{% macro coded_baskets(d, sized, weighted, carry) %}
SELECT {{ d.with_rowid() }} {{ (carry + (['weight'] if weighted else []) + ['codes']) | join(', ') }}
FROM {{ sized }}
WHERE {{ d.length('codes') }} > 0
{% endmacro %}


{# One row per code and band: the profile of `baskets`, a relation with the columns of sized_baskets. #}
{% macro size_profile(d, baskets, segmented, weighted, rows=0) %}
{% set segment_id = 'segment_id' if segmented else '0' %}
{% set weight = 'weight' if weighted else '1' %}
{% set total = 'CAST(sum(weight) AS BIGINT)' if weighted else 'count(*)' %}
SELECT {{ segment_id }} AS segment_id, 0 AS code, band, {{ total }} AS baskets, CAST(sum({{ weight }} * size) AS BIGINT) AS lines
FROM {{ baskets }} AS baskets
GROUP BY {{ 'segment_id, ' if segmented else '' }}band
UNION ALL
SELECT 0, code, band, {{ total }}, 0
FROM ({{ d.explode('codes', 'code', d.spread(d, baskets, ['*'], rows) ~ ' AS baskets', ('weight, ' if weighted else '') ~ 'band') }}) AS members
WHERE code > 0
GROUP BY code, band
{% endmacro %}


{# One row per item of a profile: (code, basket_count). #}
{% macro profiled_items(profile) %}
SELECT code, CAST(sum(baskets) AS BIGINT) AS basket_count FROM {{ profile }} WHERE code > 0 GROUP BY code
{% endmacro %}
