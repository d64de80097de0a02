{# The difference between a rule's two confidences. docs/guides/comparing.md explains the method, and
   customers.sql the sums. #}


{# The sum over customers of (w - p x) on the side `s` times (w - q x) on the side `t`. #}
{% macro residual_products(s, t, p, q) -%}
(ww_{{ s }}{{ t }} - {{ q }} * wx_{{ s }}{{ t }} - {{ p }} * wx_{{ t }}{{ s }} + {{ p }} * {{ q }} * xx_{{ s }}{{ t }})
{%- endmacro %}


{# The variance of the difference that customers show around the confidences `p` on a and `q` on b. #}
{% macro clustered_variance(p, q) -%}
({{ sqlmine.residual_products('a', 'a', p, p) }} / (a_x * a_x)
    + {{ sqlmine.residual_products('b', 'b', q, q) }} / (b_x * b_x)
    - 2 * {{ sqlmine.residual_products('a', 'b', p, q) }} / (a_x * b_x))
{%- endmacro %}


{# How far the end of Wilson's interval lies from a side's confidence: below it for `sign` -1. #}
{% macro wilson_reach(side, sign, z) -%}
{% set p, n = side ~ '_confidence', side ~ '_units' %}
(({{ z }} * sqrt({{ n }} * {{ p }} * (1 - {{ p }}) + {{ z * z / 4 }}) + {{ sign }} * {{ z * z }} * (0.5 - {{ p }})) / ({{ n }} + {{ z * z }}))
{%- endmacro %}


{# One row per `stored` rule, with its counts and confidences. `rules` are those whose segment has
   baskets. Without customers, each basket is one. #}
{% macro recounted_rules(d, stored, rules, counts, sides, has_customer) %}
SELECT
    {% for side in 'ab' %}
    CAST(coalesce({{ side }}_xy, 0) AS BIGINT) AS {{ side }}_basket_count,
    CAST(coalesce({{ side }}_x, 0) AS BIGINT) AS {{ side }}_antecedent_count,
    nullif({{ d.real(side ~ '_x') }}, 0) AS {{ side }}_x,
    {% for name in ['y', 'xy', 'baskets'] %}
    {{ d.real(side ~ '_' ~ name) }} AS {{ side }}_{{ name }},
    {% endfor %}
    {{ d.real(side ~ '_xy') }} / nullif({{ side }}_x, 0) AS {{ side }}_confidence,
    {% for product, alone in [('xx', 'x'), ('ww', 'xy'), ('wx', 'xy')] %}
    {% set name = product ~ '_' ~ side * 2 %}
    {{ d.real(name if has_customer else side ~ '_' ~ alone) }} AS {{ name }},
    {% endfor %}
    {% endfor %}
    {% for name in ['xx_ab', 'ww_ab', 'wx_ab', 'wx_ba', 'customers'] %}
    {{ d.real(name if has_customer else 0) }} AS {{ name }},
    {% endfor %}
    stored.rule_id
FROM {{ stored }} AS stored
LEFT JOIN {{ d.lookup(counts) }} AS counts ON counts.rule_id = stored.rule_id
LEFT JOIN {{ rules }} AS rules ON rules.rule_id = stored.rule_id
LEFT JOIN ({{ sides }}) AS sides ON sides.segment_id = rules.segment_id
{% endmacro %}


{# One row per recounted rule, with what its interval and its test need.
     a_units      how many customers of equal weight the side's baskets are worth
     loyalty      the correlation of two baskets of one customer, if the sides do not differ
     a_elsewhere  the share of the baskets without the antecedent that have the consequent #}
{% macro described_differences(recounted) %}
SELECT
    {% for side in 'ab' %}
    {{ side }}_x * {{ side }}_x / xx_{{ side * 2 }} AS {{ side }}_units,
    ({{ side }}_y - {{ side }}_xy) / nullif({{ side }}_baskets - {{ side }}_x, 0) AS {{ side }}_elsewhere,
    {% endfor %}
    {% set baskets = '(a_x + b_x)' %}
    least(greatest(coalesce(
        ((
            {{ sqlmine.residual_products('a', 'a', 'pooled', 'pooled') }}
            + {{ sqlmine.residual_products('b', 'b', 'pooled', 'pooled') }}
            + 2 * {{ sqlmine.residual_products('a', 'b', 'pooled', 'pooled') }}
        ) / nullif(pooled * (1 - pooled), 0) - {{ baskets }}) / nullif(xx_aa + xx_bb + 2 * xx_ab - {{ baskets }}, 0),
        0
    ), 0), 1) AS loyalty,
    pooling.*
FROM (
    SELECT recounted.*, b_confidence - a_confidence AS difference, (a_xy + b_xy) / (a_x + b_x) AS pooled
    FROM {{ recounted }} AS recounted
) AS pooling
{% endmacro %}


{# One row per described difference, with its interval and its `error` if the sides do not differ.
   `shift` is how far the consequent clearly moved in the same direction among the other baskets. #}
{% macro weighed_differences(described, has_customer, method) %}
SELECT
    {% for end, sign in [('low', -1), ('high', 1)] %}
    {% set newcombe %}
    sqrt(power({{ sqlmine.wilson_reach('b', sign, method.z) }}, 2) + power({{ sqlmine.wilson_reach('a', -sign, method.z) }}, 2))
    {%- endset %}
    difference + {{ sign }} * {% if has_customer %}CASE
        WHEN least(a_units, b_units) >= {{ method.many_customers }} AND least(a_xy, b_xy, a_x - a_xy, b_x - b_xy) >= {{ method.many_baskets }}
        THEN {{ method.z }} * sqrt(
            greatest({{ sqlmine.clustered_variance('a_confidence', 'b_confidence') }}, 0)
            * customers / (customers - 1) * (a_x + b_x - 1) / (a_x + b_x - 2)
        )
        ELSE {{ newcombe | trim }}
    END{% else %}{{ newcombe | trim }}{% endif %} AS difference_{{ end }},
    {% endfor %}
    sqrt(greatest(
        {{ sqlmine.clustered_variance('pooled', 'pooled') }},
        pooled * (1 - pooled) * ((1 - loyalty) * (1 / a_x + 1 / b_x) + loyalty * (1 / a_units + 1 / b_units - 2 * xx_ab / (a_x * b_x))),
        0
    )) AS error,
    greatest(
        sign(difference) * (b_elsewhere - a_elsewhere) - sqrt(
            a_elsewhere * (1 - a_elsewhere) / (a_baskets - a_x) + b_elsewhere * (1 - b_elsewhere) / (b_baskets - b_x)
        ),
        0
    ) AS shift,
    described.*
FROM ({{ described }}) AS described
{% endmacro %}


{# One row per rule, with its measures on both sides and its q-value. Its difference is `z` standard
   errors from 0, and the shift of the consequent has `explained` that much of it: the more of what
   follows if the shares that have the consequent, or those that lack it, keep their ratio.
   Where nearly all baskets have the antecedent, the rule says no more than its consequent. #}
{% macro tested_differences(d, recounted, has_customer, method) %}
{% set tested %}
SELECT
    rule_id,
    {% for side in 'ab' %}
    {% for name in ['basket_count', 'antecedent_count', 'confidence', 'elsewhere'] %}{{ side }}_{{ name }}, {% endfor %}

    {{ side }}_xy * {{ side }}_baskets / ({{ side }}_x * nullif({{ side }}_y, 0)) AS {{ side }}_lift,
    {{ side }}_y / nullif({{ side }}_baskets, 0) AS {{ side }}_consequent_support,
    {% endfor %}
    difference, difference_low, difference_high, error, z, {{ sqlmine.normal_tails('z') }} AS p_value,
    CASE
        WHEN least(a_x / a_baskets, b_x / b_baskets) >= {{ method.nearly_all }} THEN abs(difference)
        ELSE shift * greatest(a_confidence / nullif(a_elsewhere, 0), (1 - a_confidence) / nullif(1 - a_elsewhere, 0))
    END AS explained
FROM (SELECT *, CASE WHEN error > 0 THEN abs(difference) / error ELSE abs(difference) * 0 END AS z FROM weighed) AS scored
{% endset %}
{# Otherwise Postgres works each of these out again wherever a later formula names it. #}
WITH weighed AS {{ d.once() }} ({{ sqlmine.weighed_differences(sqlmine.described_differences(recounted), has_customer, method) }})
SELECT
    tested.*,
    {{ d.text("CASE
        WHEN q_value > " ~ method.error_rate ~ " OR q_value IS NULL THEN NULL
        WHEN 4 * explained >= abs(difference) AND abs(difference) - explained < " ~ method.beyond_consequent ~ " * error THEN 'consequent'
        WHEN 4 * explained >= 3 * abs(difference) THEN 'consequent'
        ELSE 'rule'
    END") }} AS changed
FROM ({{ sqlmine.with_q_values(tested) }}) AS tested
{% endmacro %}


{# One row per stored rule, with all that tested_differences says of it. #}
{% macro compared_rules(d, rules, tested, segmented) %}
SELECT {{ 'rules.segment, ' if segmented else '' }}antecedent, consequent, rules.basket_count AS mined_count, tested.*
FROM {{ rules }} AS rules
JOIN {{ d.lookup(tested) }} AS tested ON tested.rule_id = rules.rule_id
{% endmacro %}


{# Rounding keeps the last digits of a sum from breaking a tie. #}
{% macro clearest_first(segmented) -%}
floor(z * 1000000) DESC NULLS LAST, {{ 'segment ASC NULLS LAST, ' if segmented else '' }}antecedent, consequent
{%- endmacro %}


{# One row: the compared rules, those tested, those that differ clearly, those whose own change it
   is, and for each side those that have there just the count that they were mined with. #}
{% macro comparison_totals(compared) %}
SELECT
    count(*), count(q_value), count(changed), count(CASE WHEN changed = 'rule' THEN 1 END),
    count(CASE WHEN a_basket_count = mined_count THEN 1 END), count(CASE WHEN b_basket_count = mined_count THEN 1 END)
FROM {{ compared }} AS compared
{% endmacro %}


{# One row per rule whose own change is clear, and per consequent that moved with its clearest rule:
   the first `most` of each kind. A row stands for that many `rules`. #}
{% macro clear_changes(compared, segmented, order, most) %}
{% set consequent = ('segment, ' if segmented else '') ~ 'consequent, difference > 0' %}
WITH clear AS (
    SELECT
        compared.*,
        CASE WHEN changed = 'rule' THEN 1 ELSE count(*) OVER (PARTITION BY changed, {{ consequent }}) END AS rules,
        row_number() OVER (PARTITION BY changed, {{ consequent }} ORDER BY {{ order }}) AS form
    FROM {{ compared }} AS compared
    WHERE changed IS NOT NULL
)
SELECT *
FROM {{ sqlmine.placed_within("(SELECT * FROM clear WHERE changed = 'rule' OR form = 1)", 'changed', order) }} AS placed
WHERE place <= {{ most }}
ORDER BY place
{% endmacro %}
