{# When a search is refused. Each `_refusal` yields the reason, or nothing. They are text, not SQL,
   so that Python and dbt refuse alike.

   `options` has max_itemsets, max_rules, size_limit, max_consequent and no_rules.
   `sizes` is the number of itemsets at each level so far. #}


{# Every subset of a basket that weighs the minimum count is frequent. #}
{% macro basket_refusal(options, baskets, min_count) %}
{% set heavy = baskets.lengths | selectattr('heaviest', 'ge', min_count) | map(attribute='length') | max | default(0) %}
{% set proven = sqlmine.subsets(heavy, options.size_limit) | int %}
{% if proven > options.max_itemsets %}
One basket of {{ sqlmine.grouped(heavy) }} items reaches the minimum count of {{ sqlmine.grouped(min_count) }} alone.
{{ sqlmine.itemsets_refusal(options, [baskets.stride - 1], proven) }}
{% endif %}
{% endmacro %}


{# Pairs grow with the square of a basket's length. Up to 1,000 for each line are usual work. #}
{% macro pairs_refusal(options, lengths) %}
{% set pairs = lengths | sum('pairs') %}
{% if pairs > sqlmine.most_joined(options) | int and pairs > 1000 * lengths | sum('lines') %}
The baskets hold up to {{ sqlmine.grouped(lengths[-1].length) }} common items, and {{ sqlmine.grouped(pairs) }} pairs in all.
Check --basket, leave the longest baskets out, or raise --min-count.
--max-size 1 would work, and a higher --max-itemsets allows more pairs.
{% endif %}
{% endmacro %}


{% macro itemsets_refusal(options, sizes, itemsets) %}
{% if itemsets > options.max_itemsets %}
There would be {{ sqlmine.at_least(itemsets) }} itemsets, and --max-itemsets is {{ sqlmine.grouped(options.max_itemsets) }}.
Raise --min-count, --min-support or --max-itemsets. {{ sqlmine.size_that_works(options, sizes) }}
{% endif %}
{% endmacro %}


{% macro candidates_refusal(options, sizes, candidates) %}
{% if candidates > sqlmine.most_candidates(options) | int %}
There would be some {{ sqlmine.grouped(candidates) }} or more candidates of {{ sizes | length + 1 }} items.
Raise --min-count or --min-support, or --max-itemsets, which allows more candidates.
{{ sqlmine.size_that_works(options, sizes) }}
{% endif %}
{% endmacro %}


{# The same for candidates before pruning, of which there may be more. #}
{% macro joined_refusal(options, sizes, joined) %}
{{ sqlmine.candidates_refusal(options, sizes, joined) if joined > sqlmine.most_joined(options) | int else '' }}
{% endmacro %}


{# `way_out` is a sentence that names a setting that would work. #}
{% macro rules_refusal(options, rules, way_out) %}
{% if rules > options.max_rules %}
There would be {{ sqlmine.at_least(rules) }} rules, and --max-rules is {{ sqlmine.grouped(options.max_rules) }}.
Ask for fewer with {{ '--max-consequent 1, ' if options.max_consequent != 1 else '' }}a higher --min-confidence or a higher --min-count.
{{ way_out }}
{% endif %}
{% endmacro %}


{# What the rows of `outlook` prove too many. They are of a level of `size` items, or of a part of
   one. Rules count only `with_rules`. Short of its `top` itemsets, a threshold has yet to rise. #}
{% macro outlook_refusal(options, sizes, outlook, size, with_rules, top) %}
{% set proven = namespace(itemsets=sizes | sum, rules=0) %}
{% set room = [(options.size_limit or 1000) - (size - 1), 50] | min %}
{% for added in range(1, [room, outlook | map(attribute='sure') | max | default(0)] | min + 1) %}
    {% set splits = sqlmine.subsets(size - 2 + added, options.max_consequent) | int if with_rules else 0 %}
    {% if added == 1 %}
        {% set proven.rules = splits * outlook | sum('confident_itemsets') %}
    {% endif %}
    {% for kind in outlook if kind.sure >= added > 1 %}
        {% set ways = sqlmine.combinations(kind.sure, added) | int %}
        {% set proven.itemsets = proven.itemsets + kind.prefixes * ways %}
        {% set proven.rules = proven.rules + kind.confident_prefixes * ways * splits %}
    {% endfor %}
    {% if proven.itemsets > 10 ** 15 %}{% break %}{% endif %}
{% endfor %}
{% if top and sizes[1:] | sum < top %}
{% elif proven.itemsets > options.max_itemsets or not with_rules %}
{{ sqlmine.itemsets_refusal(options, sizes, proven.itemsets) }}
{% else %}
{{ sqlmine.rules_refusal(options, proven.rules, sqlmine.size_that_works(options, sizes)) }}
{% endif %}
{% endmacro %}


{# Names the largest size at which both itemsets and rules fit. A search for listed items adds a
   subset to some itemsets, so there is room for twice the rules. #}
{% macro size_that_works(options, sizes) %}
{% for size in range(sizes | length, 0, -1) if sizes[:size] | sum <= options.max_itemsets %}
    {% if options.no_rules or 2 * sqlmine.most_rules(options, sizes[:size]) | int <= options.max_rules %}
--max-size {{ size }} would work.
        {% break %}
    {% endif %}
{% endfor %}
{% endmacro %}


{# The rules that there would be if every split were confident. #}
{% macro most_rules(options, sizes) %}
{% set count = namespace(rules=0) %}
{% for size in range(2, sizes | length + 1) %}
    {% set splits = sqlmine.subsets(size, [size - 1, options.max_consequent or size] | min) | int %}
    {% set count.rules = count.rules + sizes[size - 1] * splits %}
{% endfor %}
{{ count.rules }}
{% endmacro %}


{# Work is limited in proportion to --max-itemsets, or to its default if that is higher. #}
{% macro most_candidates(options) %}{{ 2 * [options.max_itemsets, 10000000] | max }}{% endmacro %}
{% macro most_joined(options) %}{{ 50 * sqlmine.most_candidates(options) | int }}{% endmacro %}


{# 1 if the last level is worth an outlook. A small one cannot lead to much before the next look,
   but the pairs of many dense baskets lead to costly bitmaps, unless `top` will cut them. #}
{% macro outlook_pays(options, sizes, lines, top, many=20000) %}
{% set dense = sizes | length == 2 and 4 * sizes[1] > sizes[0] ** 2 and 2 ** sizes[0] > options.max_itemsets %}
{{ (sizes[-1] >= many or dense and lines > 1000000 and not top) | int }}
{% endmacro %}


{# The subsets of 1 to `most` of that many items. Past 50 items a subset, a lower bound. #}
{% macro subsets(items, most=none) %}
{% set count = namespace(of_size=1, all=0) %}
{% for size in range(1, [items, most or items, 50] | min + 1) %}
    {% set count.of_size = count.of_size * (items - size + 1) // size %}
    {% set count.all = count.all + count.of_size %}
{% endfor %}
{{ count.all }}
{% endmacro %}

{% macro combinations(items, size) %}
{{ sqlmine.subsets(items, size) | int - sqlmine.subsets(items, size - 1) | int }}
{% endmacro %}

{% macro at_least(count) %}at least {{ sqlmine.grouped([count, 10 ** 15] | min) }}{% endmacro %}

{% macro grouped(number) %}{{ '{:,}'.format(number) }}{% endmacro %}
