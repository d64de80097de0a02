{# How the search is carried out, chosen from cheap statistics. Each macro yields a number, with 1
   for yes and 0 for no, so that Python and dbt choose alike. The results are the same either way. #}


{# How many batches of at most `size` hold `total`. Size 0 is any size. #}
{% macro batches(total, size) %}
{{ [(total + size - 1) // size, 1] | max if size else 1 }}
{% endmacro %}


{# The same, but 1 on an engine that is better left to share out the work itself. #}
{% macro batches_if_wanted(d, total, size) %}
{{ sqlmine.batches(total, size if d.pairs_per_batch() | int else 0) }}
{% endmacro %}


{# How many of the commonest items to pair first, to prove a count that --top will reach. #}
{% macro items_to_probe(top) %}{{ 2 * ((2 * top) ** 0.5) | int + 2 }}{% endmacro %}


{# Each batch reads the source again, so these are few, and larger than the engine's usual ones. #}
{% macro encoding_batches(d, lines) %}
{{ [sqlmine.batches(lines, 4 * d.lines_per_batch() | int) | int, 4] | min }}
{% endmacro %}


{# Identical baskets are looked for when a basket holds a quarter of its segment's items. #}
{% macro may_merge(baskets, segments=1, least=1000, density=0.25) %}
{% set items = (baskets.stride - 1) / [segments, 1] | max %}
{{ (baskets.size >= least and baskets.lines >= density * items * baskets.size) | int }}
{% endmacro %}


{# Weights cost too, so merged baskets are used only if they are at most half as many. #}
{% macro merging_pays(baskets, merged, gain=0.5) %}{{ (merged <= gain * baskets.size) | int }}{% endmacro %}


{# How many of the baskets' `lengths`, shortest first, are joined to themselves. A few long baskets
   that hold most of the pairs are looked up for likely pairs instead. #}
{% macro lengths_to_pair(lengths, floor, long=500) %}
{% set aside = namespace(lengths=0, weight=0, pairs=0) %}
{% for each in lengths | reverse %}
    {% set aside.weight = aside.weight + each.weight %}
    {% if each.length < long or 2 * aside.weight > floor %}{% break %}{% endif %}
    {% set aside.lengths = aside.lengths + 1 %}
    {% set aside.pairs = aside.pairs + each.pairs %}
{% endfor %}
{{ lengths | length - (aside.lengths if 2 * aside.pairs > lengths | sum('pairs') else 0) }}
{% endmacro %}


{# In how many statements `pairs` pairs are counted. Each reads all baskets, so more than ten cost
   more than they save. #}
{% macro pair_statements(d, baskets, pairs, segments=1) %}
{% set possible = (baskets.stride - 1) ** 2 // (2 * [segments, 1] | max) %}
{{ [sqlmine.batches([pairs, 4 * possible] | min, d.pairs_per_batch() | int) | int, 10] | min }}
{% endmacro %}


{# How many batches of pairs run side by side in one statement. #}
{% macro pair_batches_at_once(d, pairs, many=300000) %}{{ d.batches_at_once() if pairs > many else 1 }}{% endmacro %}


{# Each batch of bitmaps hashes the same baskets, so they are fewer. #}
{% macro bitmap_batches_at_once(d, positions, many=30000) %}
{{ [d.batches_at_once() | int, 3] | min if positions > many else 1 }}
{% endmacro %}


{# Bitmaps of items beat those of pairs up to a `few` candidates for each item of a basket. #}
{% macro item_bitmaps_pay(baskets, candidates, few=500) %}
{{ (not baskets.weighted and candidates * baskets.size < few * baskets.lines) | int }}
{% endmacro %}


{# In how many ranges of baskets the bitmaps of pairs are built. #}
{% macro bitmap_shares(d, baskets) %}{{ sqlmine.batches(baskets.lines, d.lines_per_batch() | int) }}{% endmacro %}


{# Whether to drop the bitmaps of pairs that no candidate needs any more. #}
{% macro narrowing_pays(blocks, many=10000) %}{{ (blocks > many) | int }}{% endmacro %}


{# Between batches, the rules so far are checked against the limit. #}
{% macro split_batches(splits, size=4000000) %}{{ sqlmine.batches(splits, size) }}{% endmacro %}
