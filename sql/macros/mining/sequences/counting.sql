{# Sequences are counted vertically, from three tables. An `element` is a set of items that may be
   one step, by its id.

     occurrences   (element, customer, origin, marks, mirrored): a block of moments from `origin` on.
                   `marks` has a bit for each at which the customer has the element. `mirrored` has
                   the same bits from the other end.
     spans         (element, customer, first_moment, last_moment)
     windows       (prefix, customer, opens): the customer has completed the sequence `prefix`, so
                   that a further step may come after the moment `opens`

   A customer has a candidate if the span of its last step ends within the window of its prefix:
   one lookup, however long the sequence or the customer's history.

   With a greatest `gap`, a window also `closes`, and a later match may extend where the earliest
   does not. Time is then cut into periods of one gap, each with its own spans and windows. Within a
   period, the first match reaches all that follows it. The last one reaches furthest into the next.
   Moments are then times, which lie far apart, so a block holds only one. #}

{% macro block_width() %}62{% endmacro %}

{% macro first_mark(d) %}(origin + {{ sqlmine.trailing_zeros(d, 'marks') }}){% endmacro %}

{% macro last_mark(d) %}(origin + {{ sqlmine.block_width() }} - 1 - {{ sqlmine.trailing_zeros(d, 'mirrored') }}){% endmacro %}

{% macro period_of(d, moment, gap) %}{{ d.quotient(moment, gap + 1) }}{% endmacro %}

{# True where a row of `found` is that of the `element` for the customer of the relation `given`, and
   the two agree in a further value, if `same` has a pair of them.

   Each equality holds the element. A planner could otherwise join on the rest first, which makes
   many times more rows. One number is also quicker to look up than two. #}
{% macro is_element_of(found, given, element, same=none) -%}
CAST({{ found }}.customer AS BIGINT) * {{ 2 ** 31 }} + {{ found }}.element = CAST({{ given }}.customer AS BIGINT) * {{ 2 ** 31 }} + {{ element }}
{%- if same %} AND {{ same[0] }} + {{ found }}.element = {{ same[1] }} + {{ element }}{% endif %}
{%- endmacro %}

{# True where something from `first` to `last`, in the window's period, occurs within the window. #}
{% macro within_window(first, last, gap) -%}
{{ last }} > windows.opens{{ '' if gap is none else ' AND ' ~ first ~ ' <= windows.closes' }}
{%- endmacro %}

{# The aggregate that counts the customers of windows. #}
{% macro window_customers(gap) %}count({{ '*' if gap is none else 'DISTINCT windows.customer' }}){% endmacro %}


{# One row per element and customer, or with a gap per element, customer and period.
   Windows inherit their order, and lookups are quicker if they keep to one customer at a time. #}
{% macro element_spans(d, occurrences, gap) %}
SELECT
    element, customer{{ '' if gap is none else ', ' ~ sqlmine.period_of(d, 'origin', gap) ~ ' AS period' }},
    min({{ sqlmine.first_mark(d) }}) AS first_moment, max({{ sqlmine.last_mark(d) }}) AS last_moment
FROM {{ occurrences }} AS occurrences
GROUP BY 1, 2{{ '' if gap is none else ', 3' }}
{{ d.store_by('customer') }}
{% endmacro %}


{# One row per occurrence that the `wanted` tables of sequences, or any that grow from them, may
   need. Those of a new element of the `candidates` are where its `base` meets its last item. #}
{% macro needed_occurrences(d, occurrences, candidates, wanted) %}
WITH new_elements AS (SELECT id, base, -last_code AS code FROM {{ d.lookup(candidates) }} AS candidates WHERE element = id)
SELECT * FROM {{ occurrences }} AS occurrences
WHERE element IN ({{ sqlmine.stacked(wanted, 'element') }} UNION {{ sqlmine.stacked(wanted, 'abs(last_code)') }})
UNION ALL
SELECT
    new_elements.id, bases.customer, bases.origin,
    {{ d.bit_and('bases.marks', 'added.marks') }}, {{ d.bit_and('bases.mirrored', 'added.mirrored') }}
FROM {{ occurrences }} AS bases
JOIN new_elements ON new_elements.base = bases.element
JOIN (SELECT * FROM {{ occurrences }} AS occurrences WHERE element IN (SELECT code FROM new_elements)) AS added
    ON {{ sqlmine.is_element_of('added', 'bases', 'new_elements.code', same=['added.origin', 'bases.origin']) }}
WHERE {{ d.bit_and('bases.marks', 'added.marks') }} <> 0
{% endmacro %}


{# One row per window that follows `matches`, a SELECT like the spans, of where sequences end. #}
{% macro windows_after(matches, gap) %}
{% if gap is none %}
SELECT element AS prefix, customer, first_moment AS opens FROM ({{ matches }}) AS matches
{% else %}
SELECT
    element AS prefix,
    customer,
    period + later AS period,
    CASE WHEN later = 0 THEN first_moment ELSE -1 END AS opens,
    last_moment + {{ gap }} AS closes
FROM ({{ matches }}) AS matches
CROSS JOIN (SELECT 0 AS later UNION ALL SELECT 1) AS periods
{% endif %}
{% endmacro %}


{# One row per window of a prefix of the candidates. It is among the earlier `windows`, or else that
   of a sequence of `level`, the last one that was counted. #}
{% macro needed_windows(d, windows, occurrences, spans, level, candidates, gap) %}
{% set prefixes = 'SELECT prefix FROM ' ~ d.lookup(candidates) ~ ' AS candidates' %}
WITH ending AS (SELECT id, prefix, element FROM {{ d.lookup(level) }} AS level WHERE id IN ({{ prefixes }})),
blocks AS (
    SELECT *, {{ sqlmine.last_mark(d) }} AS last_moment
    FROM {{ occurrences }} AS occurrences
    WHERE element IN (SELECT element FROM ending WHERE prefix > 0)
)
SELECT * FROM {{ windows }} AS windows WHERE prefix IN ({{ prefixes }})
UNION ALL
({{ sqlmine.windows_after('SELECT * FROM ' ~ spans ~ ' AS spans WHERE element IN (SELECT id FROM ending WHERE prefix = 0)', gap) }})
UNION ALL
({{ sqlmine.windows_after(sqlmine.earliest_matches(d, windows) if gap is none else sqlmine.matches_by_period(d, windows, gap), gap) }})
{% endmacro %}


{# What follows FROM: each window of the prefix of an `ending` sequence, with the customer's `blocks`
   of its last step. #}
{% macro windows_with_blocks(d, windows, blocks, same=none) -%}
{{ d.spread(d, windows, ['*'], windows.rows) }} AS windows
JOIN ending ON ending.prefix = windows.prefix
JOIN {{ blocks }} AS blocks ON {{ sqlmine.is_element_of('blocks', 'windows', 'ending.element', same=same) }}
{%- endmacro %}


{# One row per `ending` sequence and customer of it: where it ends first. That is in the one block
   whose marks go on after the window opens, where those of the block before do not. #}
{% macro earliest_matches(d, windows) %}
{% set blocks %}
(SELECT *, lag(last_moment, 1, -1) OVER (PARTITION BY customer, element ORDER BY origin) AS last_before FROM blocks)
{% endset %}
SELECT element, customer, origin + passed + {{ sqlmine.trailing_zeros(d, d.shift_right('marks', 'passed')) }} AS first_moment
FROM (
    SELECT ending.id AS element, windows.customer, origin, marks, CAST(greatest(opens + 1 - origin, 0) AS INTEGER) AS passed
    FROM {{ sqlmine.windows_with_blocks(d, windows, blocks) }}
    WHERE last_before <= opens AND opens < last_moment
) AS matched
{% endmacro %}


{# One row per `ending` sequence, customer and period: where it ends first and last. #}
{% macro matches_by_period(d, windows, gap) %}
SELECT ending.id AS element, windows.customer, windows.period, min(origin) AS first_moment, max(origin) AS last_moment
FROM {{ sqlmine.windows_with_blocks(d, windows, 'blocks', same=[sqlmine.period_of(d, 'origin', gap), 'windows.period']) }}
WHERE {{ sqlmine.within_window('origin', 'origin', gap) }}
GROUP BY 1, 2, 3
{% endmacro %}


{# One row per candidate that at least `floor` customers have: (candidate_id, customer_count). #}
{% macro count_sequences(d, windows, spans, candidates, gap, floor) %}
SELECT candidates.id AS candidate_id, {{ sqlmine.window_customers(gap) }} AS customer_count
FROM {{ d.spread(d, windows, ['*'], windows.rows) }} AS windows
JOIN {{ d.lookup(candidates) }} AS candidates ON candidates.prefix = windows.prefix
JOIN {{ d.lookup(spans) }} AS spans
    ON {{ sqlmine.is_element_of('spans', 'windows', 'candidates.element', same=none if gap is none else ['spans.period', 'windows.period']) }}
    AND {{ sqlmine.within_window('first_moment', 'last_moment', gap) }}
GROUP BY candidates.id
HAVING {{ sqlmine.window_customers(gap) }} >= {{ floor }}
UNION ALL
SELECT element, count({{ '*' if gap is none else 'DISTINCT customer' }})
FROM {{ spans }} AS spans
WHERE element IN (SELECT id FROM {{ d.lookup(candidates) }} AS candidates WHERE prefix = 0)
GROUP BY element
{% endmacro %}


{# One row: how many pairs of rows of a table agree in those columns, and the most rows that do. #}
{% macro pairs_within(table, columns) %}
SELECT coalesce(sum(number * number), 0), coalesce(max(number), 0)
FROM (SELECT count(*) AS number FROM {{ table }} AS grouped GROUP BY {{ columns | join(', ') }}) AS sizes
{% endmacro %}


{# One row per pair of `counts`, which names it by a `pair_id`: (first_code, code, customer_count). #}
{% macro decoded_pairs(d, counts, stride, sign) %}
SELECT
    CAST({{ d.quotient('pair_id', stride) }} AS INTEGER) AS first_code,
    {{ sign }}CAST({{ d.remainder('pair_id', stride) }} AS INTEGER) AS code,
    customer_count
FROM ({{ counts }}) AS counts
{% endmacro %}


{# One row per item and item that follows it for at least `floor` customers, in one batch of the
   first items. No candidates are listed: only pairs that occur are formed. #}
{% macro following_pairs(d, windows, spans, limits, stride, floor, batch, batches) %}
{% set counts %}
SELECT
    {{ d.below(sqlmine.pair_id({'stride': stride}, 'prefix', 'element'), stride ** 2) }} AS pair_id,
    {{ sqlmine.window_customers(limits.gap) }} AS customer_count
FROM {{ d.spread(d, windows, ['*'], windows.rows) }} AS windows
JOIN {{ d.lookup(spans) }} AS spans ON spans.customer = windows.customer
    {{- '' if limits.gap is none else ' AND spans.period = windows.period' }}
    AND {{ sqlmine.within_window('first_moment', 'last_moment', limits.gap) }}
WHERE {{ d.remainder('prefix', batches) }} = {{ batch }}{{ ' AND element <> prefix' if limits.no_repeats else '' }}
GROUP BY 1
HAVING {{ sqlmine.window_customers(limits.gap) }} >= {{ floor }}
{% endset %}
{{ sqlmine.decoded_pairs(d, counts, stride, '') }}
{% endmacro %}


{# One row per pair of items that shares a step in at least `floor` blocks, in one batch of the first
   items. Blocks are far cheaper to count than their distinct customers, and never fewer. #}
{% macro meeting_pairs(d, occurrences, stride, floor, batch, batches) %}
{% set counts %}
SELECT {{ d.below(sqlmine.pair_id({'stride': stride}, 'one.element', 'other.element'), stride ** 2) }} AS pair_id, count(*) AS customer_count
FROM {{ d.spread(d, occurrences, ['*'], occurrences.rows) }} AS one
JOIN {{ d.lookup(occurrences) }} AS other
    ON other.customer = one.customer AND other.origin = one.origin AND other.element > one.element
WHERE {{ d.bit_and('one.marks', 'other.marks') }} <> 0 AND {{ d.remainder('one.element', batches) }} = {{ batch }}
GROUP BY 1
HAVING count(*) >= {{ floor }}
{% endset %}
{{ sqlmine.decoded_pairs(d, counts, stride, '-') }}
{% endmacro %}


{# The place, from 0, of the lowest bit that is set in a positive BIGINT. #}
{% macro trailing_zeros(d, bits) -%}
CAST({{ d.bits_set(d.bit_and('(' ~ bits ~ ' - 1)', '~' ~ bits)) }} AS INTEGER)
{%- endmacro %}
