{# What a dbt build needs of DuckDB: see dbt/run.sql. #}

{# A transaction sees every table as it was at the start, whatever is done to it later. #}
{% macro duckdb__dbt_begin() %}{% endmacro %}
{% macro duckdb__dbt_lock_source(source) %}{% endmacro %}

{# A table with an index cannot be altered, so it is made anew. It has no grants to lose. #}
{% macro duckdb__dbt_refill(table, select, columns, changed, extra, renews_indexes) %}
    {% if not renews_indexes %}
        {% do sqlmine.dbt_execute('DELETE FROM ' ~ table) %}
        {% do return(sqlmine.dbt_insert(table, select, columns)) %}
    {% endif %}
    {% set users_indexes %}
    SELECT index_name, is_unique, array_to_string(CAST(expressions AS TEXT[]), ', ')
    FROM duckdb_indexes()
    WHERE {{ sqlmine.duckdb__dbt_is_table(table) }}
      AND NOT regexp_matches(index_name, {{ sqlmine.dbt_index_names() }})
    {% endset %}
    {% set indexes = sqlmine.dbt_rows(users_indexes) %}
    {% do sqlmine.dbt_create(table, select, table) %}
    {% for name, is_unique, keys in indexes if not modules.re.findall('\\w+', keys) | select('in', extra) | list %}
        {% do sqlmine.dbt_execute(
            'CREATE ' ~ ('UNIQUE ' if is_unique else '') ~ 'INDEX ' ~ sqlmine.dbt_quoted(name) ~ ' ON ' ~ table ~ ' (' ~ keys ~ ')'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro duckdb__dbt_is_table(table) -%}
lower(concat_ws('.', database_name, schema_name, table_name))
    = lower({{ sqlmine.dbt_literal([table.database, table.schema, table.identifier] | join('.')) }})
{%- endmacro %}

{% macro duckdb__dbt_find_table(relation) %}SELECT 1 FROM duckdb_tables() WHERE {{ sqlmine.duckdb__dbt_is_table(relation) }}{% endmacro %}

{% macro duckdb__dbt_keep_private(table) %}{% endmacro %}

{% macro duckdb__dbt_make(name, select) %}
    {% do return({'name': name, 'rows': sqlmine.dbt_rows('CREATE TEMPORARY TABLE ' ~ name ~ ' AS\n' ~ select)[0][0] | int}) %}
{% endmacro %}

{% macro duckdb__dbt_drop(tables) %}{% for table in tables %}DROP TABLE {{ table }}; {% endfor %}{% endmacro %}

{% macro duckdb__dbt_describe(table) %}
SELECT
    column_name,
    column_type,
    CASE
        WHEN column_type = 'VARCHAR' THEN 'text'
        WHEN column_type LIKE '%]' THEN 'array'
        WHEN column_type SIMILAR TO 'U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)' THEN 'integer'
        WHEN column_type SIMILAR TO 'FLOAT|DOUBLE|DECIMAL.*' THEN 'number'
        ELSE 'other'
    END
FROM (DESCRIBE {{ table }})
{% endmacro %}

{# Python pins the sides of joins with `disabled_optimizers`. That setting is shared by all of dbt's
   models, and no macro runs after an error to restore it, so a build leaves it alone. #}
{% macro duckdb__dbt_mining_settings() %}{% do return({}) %}{% endmacro %}

{# In its place, this adds no row, but the planner expects a billion and hashes the other side. #}
{% macro duckdb__streamed(relation) %}
(
    WITH nothing AS (SELECT range FROM range(5000) WHERE range * range < 0)
    FROM {{ relation }}
    UNION ALL BY NAME
    SELECT a.range AS unused FROM nothing AS a, nothing AS b, nothing AS c
)
{% endmacro %}

{% macro duckdb__dbt_pair_settings(slots) %}{% do return({'perfect_ht_threshold': slots.bit_length()} if slots else {}) %}{% endmacro %}

{% macro duckdb__dbt_set(settings) %}
    {% set before = {} %}
    {% for name, value in settings.items() %}
        {% do before.update({name: sqlmine.dbt_rows("SELECT current_setting('" ~ name ~ "')")[0][0]}) %}
        {% do sqlmine.dbt_execute('SET SESSION ' ~ name ~ ' = ' ~ value) %}
    {% endfor %}
    {% do return(before) %}
{% endmacro %}
