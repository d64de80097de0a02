{# Refuses a hopeless search early, at the bounds of sqlmine/search/limits.py. #}


{# Every subset of a basket that weighs the minimum count is frequent. #}
{% macro dbt_check_baskets(run, baskets, segments) %}
    {% set heavy = baskets.lengths | selectattr('heaviest', 'ge', segments.min_count) | list %}
    {% set proven = sqlmine.dbt_subsets(heavy[-1].length, 1, run.options.max_size) if heavy else 0 %}
    {% if proven > run.options.max_itemsets and not run.options.top %}
        {% set cause = 'One basket of {:,} items reaches the minimum count of {:,} alone. '.format(heavy[-1].length, segments.min_count) %}
        {% do sqlmine.dbt_fail(cause ~ sqlmine.dbt_too_many_itemsets(run, proven, 1), run) %}
    {% endif %}
{% endmacro %}


{% macro dbt_check_pair_work(run, lengths) %}
    {% set pairs = lengths | sum('pairs') %}
    {% if pairs > [100 * sqlmine.dbt_budget(run), 1000 * lengths | sum('lines')] | max %}
        {% do sqlmine.dbt_fail(
            'The baskets hold up to {:,} common items, and {:,} pairs in all.'.format(lengths[-1].length, pairs)
            ~ ' Check basket, leave the longest baskets out of the model, or raise min_count.'
            ~ ' max_size 1 would work, and a higher max_itemsets allows more pairs.', run
        ) %}
    {% endif %}
{% endmacro %}


{# The reason to refuse what the last level proves too many, if any. It notes in that level how
   many rows it has when `joined` to itself, or 0 if it is too small to matter. #}
{% macro dbt_look_ahead(run, levels, segments) %}
    {% set size, max_size = levels | length, run.options.max_size %}
    {% do levels[-1].update(joined=0) %}
    {% if levels[-1].rows < 20000 %}{% do return(none) %}{% endif %}

    {% set outlook = sqlmine.outlook(
        run.d, levels[-1].name, levels[-2].name, levels[0].name, segments.name, {'numerator': 0, 'denominator': 1}
    ) %}
    {% set kinds = sqlmine.dbt_numbers(outlook, ['siblings', 'sure', 'confident', 'prefixes']) %}
    {% set proven = [levels | sum('rows')] %}
    {% for kind in kinds %}
        {% do levels[-1].update(joined=levels[-1].joined + kind.prefixes * kind.siblings * (kind.siblings - 1) // 2) %}
        {% if kind.sure > 1 %}
            {% do proven.append(kind.prefixes * sqlmine.dbt_subsets(kind.sure, 2, max_size and max_size - (size - 1))) %}
        {% endif %}
    {% endfor %}
    {% if proven | sum > run.options.max_itemsets %}
        {% do return(sqlmine.dbt_too_many_itemsets(run, proven | sum, size)) %}
    {% endif %}

    {% set joined, budget = levels[-1].joined, sqlmine.dbt_budget(run) %}
    {% if joined > 100 * budget %}
        {% do return(sqlmine.dbt_too_many_candidates(joined, size + 1)) %}
    {% elif joined > 2 * budget %}
        {# Pruning may leave few enough. A sample shows in a moment when it is far from doing so. #}
        {% set one_in = joined // 500000 %}
        {% set sample = sqlmine.dbt_scratch(run, 'sample', sqlmine.candidates(run.d, levels[-1].name, size + 1, one_in=one_in)) %}
        {% set at_least = sample.rows * one_in * 2 // 3 %}
        {% do return(sqlmine.dbt_too_many_candidates(at_least, size + 1) if at_least > 2 * budget else none) %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}


{% macro dbt_check_rules(run, rules) %}
    {% if rules > run.options.max_rules %}
        {% do sqlmine.dbt_fail(
            'There would be at least {:,} rules, and max_rules is {:,}.'.format(rules, run.options.max_rules)
            ~ ' Ask for fewer with max_consequent 1 or a higher min_confidence, or for fewer itemsets.', run
        ) %}
    {% endif %}
{% endmacro %}


{% macro dbt_too_many_itemsets(run, itemsets, size_that_fits) %}
    {% do return(
        'There would be at least {:,} itemsets, and max_itemsets is {:,}.'.format([itemsets, 10 ** 15] | min, run.options.max_itemsets)
        ~ ' Raise min_count or min_support. '
        ~ ('max_size ' ~ size_that_fits ~ ' would work, or a' if size_that_fits else 'Or set a') ~ ' higher max_itemsets.'
    ) %}
{% endmacro %}


{% macro dbt_too_many_candidates(candidates, size) %}
    {% do return(
        'There would be some {:,} or more candidates of {} items.'.format(candidates, size)
        ~ ' Raise min_count or min_support. max_size ' ~ (size - 1)
        ~ ' would work, and a higher max_itemsets allows more candidates.'
    ) %}
{% endmacro %}


{# Work is limited in proportion to max_itemsets, or to its default if that is higher. #}
{% macro dbt_budget(run) %}
    {% do return([run.options.max_itemsets, 10000000] | max) %}
{% endmacro %}


{# How many subsets of `least` to `most` of the items there are. Beyond 50 items, a lower bound. #}
{% macro dbt_subsets(items, least, most) %}
    {% set of_size = [1] %}
    {% for size in range(1, [items, most or items, 50] | min + 1) %}
        {% do of_size.append(of_size[-1] * (items - size + 1) // size) %}
    {% endfor %}
    {% do return(of_size[least:] | sum) %}
{% endmacro %}
