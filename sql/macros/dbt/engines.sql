{# What a build needs of each engine beyond its SQL fragments. sqlmine/engines/ explains the
   numbers and the settings.

     dbt_engine()                     batch sizes, and the kind and place of work tables
     dbt_write(run, table, statement) runs it, and gives the number of rows written
     dbt_drop(tables), dbt_describe(table)   statements
     dbt_tune(run), dbt_restore(run)  set the planner for sqlmine's statements, and back
     dbt_counting_pairs(run, keys, rows)     sets it for pairs, and says if they need no batches
     dbt_counted_pairs(run)           undoes that #}


{# DuckDB #}

{% macro duckdb__dbt_engine() %}
    {% do return({
        'work_kind': 'TEMPORARY', 'work_prefix': '',
        'lines_per_batch': 4000000, 'pairs_per_batch': 1500000, 'batches_at_once': 1,
    }) %}
{% endmacro %}

{# The setting is shared by all of dbt's threads, so it is made anew for each statement: another
   model may have finished and put it back. #}
{% macro duckdb__dbt_write(run, table, statement) %}
    {% set before = run.settings_before.get('disabled_optimizers') %}
    {% set tuning = '' if before is none else sqlmine.duckdb__dbt_disable(before + ['build_side_probe_side']) %}
    {% do return(sqlmine.dbt_rows(tuning ~ statement)[0][0] | int) %}
{% endmacro %}

{% macro duckdb__dbt_disable(optimizers) -%}
SET disabled_optimizers = {{ sqlmine.dbt_literal(optimizers | unique | join(',')) }};
{% endmacro %}

{% macro duckdb__dbt_drop(tables) %}{% for table in tables %}DROP TABLE {{ table }}; {% endfor %}{% endmacro %}

{% macro duckdb__dbt_describe(table) %}
SELECT
    column_name,
    column_type,
    CASE WHEN column_type = 'VARCHAR' THEN 'text' WHEN column_type LIKE '%]' THEN 'array' ELSE 'other' END
FROM (DESCRIBE {{ table }})
{% endmacro %}

{% macro duckdb__dbt_tune(run) %}
    {% set disabled = sqlmine.dbt_rows("SELECT current_setting('disabled_optimizers')")[0][0] or '' %}
    {# Unless the profile asks for it, a model on another thread has disabled this one. #}
    {% set ours = 'build_side_probe_side' not in (target.settings ~ target.config_options) %}
    {% set before = disabled.split(',') | select | reject('eq', ours and 'build_side_probe_side') %}
    {% do run.settings_before.update(disabled_optimizers=before | list) %}
{% endmacro %}

{% macro duckdb__dbt_restore(run) %}
    {% if 'disabled_optimizers' in run.settings_before %}
        {% do sqlmine.dbt_execute(sqlmine.duckdb__dbt_disable(run.settings_before.pop('disabled_optimizers'))) %}
    {% endif %}
{% endmacro %}

{% macro duckdb__dbt_counting_pairs(run, keys, rows) %}
    {% set bits = (keys + 2).bit_length() %}
    {% set in_array = bits <= 22 and rows >= 2 ** bits %}
    {% if in_array %}
        {% set before = sqlmine.dbt_rows("SELECT current_setting('perfect_ht_threshold')")[0][0] %}
        {% do run.settings_before.update(perfect_ht_threshold=before) %}
        {% do sqlmine.dbt_execute('SET SESSION perfect_ht_threshold = ' ~ bits) %}
    {% endif %}
    {% do return(in_array) %}
{% endmacro %}

{% macro duckdb__dbt_counted_pairs(run) %}
    {% if 'perfect_ht_threshold' in run.settings_before %}
        {% do sqlmine.dbt_execute('SET SESSION perfect_ht_threshold = ' ~ run.settings_before.pop('perfect_ht_threshold')) %}
    {% endif %}
{% endmacro %}


{# Postgres #}

{% macro postgres__dbt_engine() %}
    {% do return({
        'work_kind': 'UNLOGGED', 'work_prefix': this.without_identifier() ~ '.',
        'lines_per_batch': none, 'pairs_per_batch': 20000000, 'batches_at_once': 6,
    }) %}
{% endmacro %}

{% macro postgres__dbt_write(run, table, statement) %}
    {% set response = adapter.execute(statement, auto_begin=true)[0] %}
    {% do sqlmine.dbt_execute('ANALYZE ' ~ table) %}
    {% do return(response.rows_affected) %}
{% endmacro %}

{% macro postgres__dbt_drop(tables) %}TRUNCATE {{ tables | join(', ') }}; DROP TABLE {{ tables | join(', ') }}{% endmacro %}

{% macro postgres__dbt_describe(table) %}
SELECT
    CAST(attname AS TEXT),
    format_type(atttypid, atttypmod),
    CASE WHEN typcategory = 'S' OR typname = 'char' THEN 'text' WHEN typcategory = 'A' THEN 'array' ELSE 'other' END
FROM pg_attribute
JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = CAST({{ sqlmine.dbt_literal(table) }} AS regclass) AND attnum > 0
ORDER BY attnum
{% endmacro %}

{% macro postgres__dbt_tune(run) %}
    {% do sqlmine.postgres__dbt_set(run, {
        'jit': 'off', 'work_mem': '250000kB', 'join_collapse_limit': 1,
        'enable_nestloop': 'off', 'enable_mergejoin': 'off', 'enable_sort': 'off',
        'parallel_tuple_cost': 0.005, 'default_statistics_target': 5,
    }) %}
{% endmacro %}

{% macro postgres__dbt_restore(run) %}
    {% if run.settings_before %}
        {% do sqlmine.postgres__dbt_set(run, run.settings_before) %}
    {% endif %}
{% endmacro %}

{% macro postgres__dbt_counting_pairs(run, keys, rows) %}
    {% do sqlmine.postgres__dbt_set(run, {'min_parallel_table_scan_size': 715827882}) %}
    {% do return(false) %}
{% endmacro %}

{% macro postgres__dbt_counted_pairs(run) %}
    {% set setting = 'min_parallel_table_scan_size' %}
    {% do sqlmine.postgres__dbt_set(run, {setting: run.settings_before[setting]}) %}
{% endmacro %}

{% macro postgres__dbt_set(run, settings) %}
    {% set select %}
    SELECT
        {% for name, value in settings.items() %}
        current_setting('{{ name }}'), set_config('{{ name }}', {{ sqlmine.dbt_literal(value) }}, true)
        {{- ',' if not loop.last }}
        {% endfor %}
    {% endset %}
    {% for name, before in zip(settings, sqlmine.dbt_rows(select)[0][::2]) | list %}
        {% do run.settings_before.setdefault(name, before) %}
    {% endfor %}
{% endmacro %}
