{# Matching a stored result to other baskets.

   Queries call the baskets `found` and the result `stored`. `joins.item` is the condition that
   their items are equal, and `joins.segment` the same for segments, if the result has any. #}


{# Equality across two sources. Values of unlike types, as from a CSV file, are compared as text. #}
{% macro same_value(d, column, as_text, nullable) -%}
{% set found = d.exact_text('found.' ~ column) if as_text else 'found.' ~ column %}
{% set stored = d.exact_text('stored.' ~ column) if as_text else 'stored.' ~ column %}
{{ d.same(found, stored) if nullable else found ~ ' = ' ~ stored }}
{%- endmacro %}


{# One row per item of each segment that the rules hold, or the itemsets if they are given.
   `basket_count` is the highest count that the result shows for it. #}
{% macro known_items(d, rules, itemsets, segmented) %}
{% set segment = 'segment, ' if segmented else '' %}
SELECT {{ segment }}item, max(basket_count) AS basket_count
FROM (
    {% for side in ['antecedent', 'consequent'] %}
    {{ d.explode(side, 'item', rules ~ ' AS rules', segment ~ side ~ '_count AS basket_count') }}
    {{- ' UNION ALL' if itemsets or not loop.last else '' }}
    {% endfor %}
    {% if itemsets %}
    {{ d.explode('items', 'item', itemsets ~ ' AS itemsets', segment ~ 'basket_count') }}
    {% endif %}
) AS members
GROUP BY {{ segment }}item
{% endmacro %}


{# One row per row of a SELECT from the result whose segment the baskets have, with `segment_id`. #}
{% macro in_segments(d, select, segments, joins) %}
SELECT stored.*, {{ 'found.segment_id' if joins.segment else '0' }} AS segment_id
FROM ({{ select }}) AS stored
{% if joins.segment %}
JOIN {{ d.lookup(segments) }} AS found ON {{ joins.segment }}
{% endif %}
{% endmacro %}


{# One row per known item, with its code: from 1 up, rarest in the baskets first.
   `item` is the item as the baskets have it, or NULL, and `stored_item` as the result has it. #}
{% macro known_item_codes(d, known, segments, item_lines, joins) %}
SELECT
    CAST(row_number() OVER (ORDER BY stored.segment_id, coalesce(found.lines, 0), stored.item) AS INTEGER) AS code,
    stored.segment_id,
    found.item,
    stored.item AS stored_item,
    stored.basket_count AS stored_count
FROM ({{ sqlmine.in_segments(d, known, segments, joins) }}) AS stored
LEFT JOIN {{ d.lookup(item_lines) }} AS found ON {{ joins.item }} AND found.segment_id = stored.segment_id
{% endmacro %}


{# One row: how many of the coded items occur in the baskets. #}
{% macro items_found(items) %}SELECT count(item) FROM {{ items }}{% endmacro %}


{# One row per rule: the ascending `codes` of its `sides` together. `rules` has `segment_id`. #}
{% macro rule_codes(d, rules, sides, items) %}
SELECT rule_id, {{ d.collect_sorted('items.code') }} AS codes
FROM ({{ sqlmine.side_items(d, rules, sides, 'rule_id, segment_id') }}) AS members
JOIN {{ d.lookup(items) }} AS items ON items.stored_item = members.item AND items.segment_id = members.segment_id
GROUP BY rule_id
{% endmacro %}


{# A segment as users name it. #}
{% macro segment_text(d) %}coalesce({{ d.text('segment') }}, 'NULL'){% endmacro %}


{# One row per segment that has itemsets, as text. #}
{% macro segment_texts(d, itemsets) %}
SELECT DISTINCT {{ sqlmine.segment_text(d) }} FROM {{ itemsets }} AS itemsets ORDER BY 1
{% endmacro %}


{# One row per known item, commonest first: its text, and its label or else its text again. #}
{% macro item_names(d, known, labels, segment) %}
SELECT {{ d.text('known.item') }}, {{ 'labels.label' if labels else d.text('known.item') }}
FROM ({{ known }}) AS known
{% if labels %}
JOIN {{ d.lookup(labels) }} AS labels ON labels.item = known.item
{% endif %}
{% if segment %}
WHERE {{ sqlmine.segment_text(d) }} = {{ segment }}
{% endif %}
ORDER BY known.basket_count DESC, known.item
{% endmacro %}


{# One row per labelled item: its text and its label. #}
{% macro item_labels(d, labels) %}SELECT {{ d.text('item') }}, label FROM {{ labels }}{% endmacro %}


{# One row per ancestor of the items, which are literals: (item, ancestor). #}
{% macro ancestors_of(d, ancestry, items) %}
SELECT item, ancestor FROM {{ ancestry }} WHERE {{ sqlmine.item_among(d, items) }}
{% endmacro %}
