{# Each of the first three yields the whole SELECT of a model. #}


{# One row per rule of a sqlmine_rules model, with the columns of NAME_measures. #}
{% macro measures(rules) %}
    {% if not execute %}{% do return('') %}{% endif %}
    {% do sqlmine.dbt_check_argument('measures', rules, 'sqlmine_rules') %}
    {% set columns = adapter.get_columns_in_relation(rules) | map(attribute='name') | list %}
    {# A segment that was added in place is stored last. #}
    {% set columns = ['rule_id'] + columns | select('eq', 'segment') | list + columns | reject('in', ['rule_id', 'segment']) | list %}
    {% do return(sqlmine.measures_view(sqlmine.dbt_dialect(), rules, columns, sqlmine.dbt_stored(rules, 'labels'))) %}
{% endmacro %}


{# One row per item of a sqlmine_itemsets model and partner, with the columns of NAME_related. #}
{% macro related(itemsets) %}
    {% do sqlmine.dbt_check_argument('related', itemsets, 'sqlmine_itemsets') %}
    {% do return(sqlmine.all_rows(sqlmine.dbt_companion(itemsets, 'related')) if execute else '') %}
{% endmacro %}


{# One row per family among the rules of a sqlmine_rules model, with the columns of NAME_findings. #}
{% macro findings(rules) %}
    {% do sqlmine.dbt_check_argument('findings', rules, 'sqlmine_rules') %}
    {% do return(sqlmine.all_rows(sqlmine.dbt_companion(rules, 'findings')) if execute else '') %}
{% endmacro %}


{% macro dbt_check_argument(macro_name, relation, materialized) %}
    {% if execute and relation.identifier not in graph.nodes.values() | selectattr('config.materialized', 'eq', materialized) | map(attribute='alias') %}
        {% do exceptions.raise_compiler_error('sqlmine.' ~ macro_name ~ ' takes the ref() of a model that is materialized as ' ~ materialized ~ '.') %}
    {% endif %}
{% endmacro %}


{# Fails for a model with fewer than that many rules, or other rows. #}
{% test at_least(model, rules) %}
SELECT count(*) AS found FROM {{ model }} HAVING count(*) < {{ rules }}
{% endtest %}


{# Fails for a model without rows. #}
{% test not_empty(model) %}{{ sqlmine.test_at_least(model, 1) }}{% endtest %}
