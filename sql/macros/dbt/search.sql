{# The level loop. It gives the work table `itemsets`, or the reason for a `refusal`. #}
{% macro dbt_search(run, baskets, segments) %}
    {% set d, options = run.d, run.options %}
    {% set search = namespace(segments=segments, levels=[], bitmaps=none, refusal=none) %}

    {% for size in range(1, [options.max_size or 1000, 1000] | min + 1) %}
        {% if size == 1 %}
            {% set level = sqlmine.dbt_scratch(run, 'level_1', sqlmine.frequent_items(
                d, sqlmine.count_items(d, baskets), baskets.coded.name, segments.name
            )) %}
        {% elif size == 2 %}
            {% set level = sqlmine.dbt_frequent_pairs(run, baskets, segments) %}
        {% else %}
            {% set level = sqlmine.dbt_larger_level(run, baskets, search) %}
        {% endif %}
        {% if not level %}{% break %}{% endif %}
        {% do search.levels.append(level) %}

        {% if options.top and search.levels[1:] | sum('rows') >= options.top %}
            {% set search.segments = sqlmine.dbt_raised(run, search.segments, search.levels[1:]) %}
            {% set still = sqlmine.still_frequent(search.levels.pop().name, search.segments.name) %}
            {% do search.levels.append(sqlmine.dbt_scratch(run, 'level', still)) %}
        {% endif %}
        {% set found = search.levels | sum('rows') %}
        {% if found > options.max_itemsets and not (options.top and size == 1) %}
            {% set search.refusal = sqlmine.dbt_too_many_itemsets(run, found, size - 1) %}
        {% endif %}
        {# A candidate needs a frequent subset for each item that it can drop. #}
        {% if search.refusal or search.levels[-1].rows <= size %}{% break %}{% endif %}
    {% endfor %}

    {% if search.refusal %}
        {% do return(sqlmine.dbt_without_ties(run, baskets, search)) %}
    {% endif %}
    {% set levels = sqlmine.all_levels(search.levels | map(attribute='name') | list) %}
    {% set itemsets = sqlmine.dbt_scratch(run, 'itemsets', sqlmine.still_frequent('(' ~ levels ~ ')', search.segments.name)) %}
    {% do sqlmine.dbt_discard(run, search.levels + [search.bitmaps] | select | list) %}
    {% do return({'itemsets': itemsets}) %}
{% endmacro %}


{# The next level, of three or more items. None if it has no candidates, or is refused. #}
{% macro dbt_larger_level(run, baskets, search) %}
    {% set d, size = run.d, search.levels | length + 1 %}
    {% set search.refusal = sqlmine.dbt_look_ahead(run, search.levels, search.segments) %}
    {% if search.refusal %}{% do return(none) %}{% endif %}

    {% set most = 2 * sqlmine.dbt_budget(run) %}
    {% set limit = most + 1 if search.levels[-1].joined > most else none %}
    {% set candidates = sqlmine.dbt_scratch(run, 'candidates', sqlmine.candidates(d, search.levels[-1].name, size, limit=limit)) %}
    {% if candidates.rows > most %}
        {% set search.refusal = sqlmine.dbt_too_many_candidates(candidates.rows, size) %}
    {% endif %}
    {% if search.refusal or not candidates.rows %}{% do return(none) %}{% endif %}

    {% set earlier = search.bitmaps %}
    {% if not earlier %}
        {% set search.bitmaps = sqlmine.dbt_pair_bitmaps(run, baskets, candidates) %}
    {% elif earlier.rows > 10000 %}
        {% set search.bitmaps = sqlmine.dbt_scratch(run, 'bitmaps', sqlmine.needed_bitmaps(d, baskets, candidates.name, earlier.name)) %}
        {% do sqlmine.dbt_discard(run, [earlier]) %}
    {% endif %}
    {% set counts = sqlmine.count_candidates(
        d, baskets, candidates.name, size, search.bitmaps.name, search.segments.min_count, search.bitmaps.rows
    ) %}
    {% set level = sqlmine.dbt_scratch(run, 'level_' ~ size, sqlmine.frequent_candidates(candidates.name, counts)) %}
    {% do sqlmine.dbt_discard(run, [candidates]) %}
    {% do return(level) %}
{% endmacro %}


{# The segment with its threshold raised to the count of the `top`-th itemset of those levels. #}
{% macro dbt_raised(run, segments, levels) %}
    {% set names = levels | map(attribute='name') | list %}
    {% do return(sqlmine.dbt_segments(run, sqlmine.raised_segments(segments.name, false, names, run.options.top))) %}
{% endmacro %}


{# Too many itemsets may tie at the count that `top` has reached. A higher one may yet do. #}
{% macro dbt_without_ties(run, baskets, search) %}
    {% if run.options.top %}
        {% set stricter = sqlmine.dbt_segments(run, sqlmine.segments_at(search.segments.name, false, 'min_count + 1')) %}
        {% set found = sqlmine.dbt_search(run, baskets, stricter) %}
        {% if found.refusal or not sqlmine.dbt_rows(sqlmine.segments_short_of_top(stricter.name, found.itemsets.name, run.options.top))[0][0] %}
            {% do return(found) %}
        {% endif %}
    {% endif %}
    {% do return({'refusal': search.refusal}) %}
{% endmacro %}
