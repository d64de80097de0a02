{# The level loop. It gives the work table `itemsets`, or the reason for a `refusal`. #}
{% macro dbt_search(run, baskets, segments) %}
    {% set d, options = run.d, run.options %}
    {% set search = namespace(segments=segments, levels=[], bitmaps=none, refusal='') %}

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
        {% set sizes = search.levels | map(attribute='rows') | list %}
        {% if not (options.top and size == 1) %}
            {% set search.refusal = sqlmine.itemsets_refusal(options, sizes, sizes | sum) | trim %}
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
    {% set d, options, size = run.d, run.options, search.levels | length + 1 %}
    {% set sizes = search.levels | map(attribute='rows') | list %}
    {% set limit = sqlmine.dbt_look_ahead(run, search, sizes) %}
    {% if search.refusal %}{% do return(none) %}{% endif %}

    {% set candidates = sqlmine.dbt_scratch(run, 'candidates', sqlmine.candidates(d, search.levels[-1].name, size, limit=limit)) %}
    {% set search.refusal = sqlmine.candidates_refusal(options, sizes, candidates.rows) | trim %}
    {% if search.refusal or not candidates.rows %}{% do return(none) %}{% endif %}

    {% set bitmaps = sqlmine.dbt_bitmaps(run, baskets, candidates, search.bitmaps) %}
    {% set search.bitmaps = bitmaps %}
    {% set counts = sqlmine.count_candidates(
        d, baskets, candidates.name, size, bitmaps.name, search.segments.min_count, bitmaps.rows, bitmaps.of_items
    ) %}
    {% set level = sqlmine.dbt_scratch(run, 'level_' ~ size, sqlmine.frequent_candidates(candidates.name, counts)) %}
    {% do sqlmine.dbt_discard(run, [candidates]) %}
    {% do return(level) %}
{% endmacro %}


{# Notes a refusal of what the levels prove too many. Gives the LIMIT that the next candidates need. #}
{% macro dbt_look_ahead(run, search, sizes) %}
    {% set d, options, levels = run.d, run.options, search.levels | map(attribute='name') | list %}
    {% if not sqlmine.outlook_pays(options, sizes, search.segments.lines, options.top) | int %}{% do return(none) %}{% endif %}

    {% set outlook = sqlmine.dbt_numbers(sqlmine.outlook(
        d, levels[-1], levels[-2], levels[0], search.segments.name, {'numerator': 0, 'denominator': 1}
    )) %}
    {% set joined, most = outlook | sum('joined'), sqlmine.most_candidates(options) | int %}
    {% set search.refusal = sqlmine.outlook_refusal(options, sizes, outlook, sizes | length, false, options.top) | trim
        or sqlmine.joined_refusal(options, sizes, joined) | trim %}
    {% if search.refusal or joined <= most %}{% do return(none) %}{% endif %}

    {% set least = sqlmine.dbt_rows(sqlmine.least_candidates(d, levels[-1], sizes | length + 1, joined))[0][0] | int %}
    {% set search.refusal = sqlmine.candidates_refusal(options, sizes, least) | trim %}
    {% do return(most + 1) %}
{% endmacro %}


{# The segment with its threshold raised to the count of the `top`-th itemset of those levels. #}
{% macro dbt_raised(run, segments, levels) %}
    {% set names = levels | map(attribute='name') | list %}
    {% do return(sqlmine.dbt_segments(run, sqlmine.raised_segments(segments.name, false, names, run.options.top))) %}
{% endmacro %}


{# Too many itemsets may tie at the count that `top` has reached. A higher one may yet do. #}
{% macro dbt_without_ties(run, baskets, search) %}
    {% if run.options.top and search.levels | length > 1 %}
        {% set stricter = sqlmine.dbt_segments(run, sqlmine.segments_at(search.segments.name, false, 'min_count + 1')) %}
        {% set found = sqlmine.dbt_search(run, baskets, stricter) %}
        {% if found.refusal or not sqlmine.dbt_rows(sqlmine.segments_short_of_top(stricter.name, found.itemsets.name, run.options.top))[0][0] %}
            {% do return(found) %}
        {% endif %}
    {% endif %}
    {% do return({'refusal': search.refusal}) %}
{% endmacro %}
