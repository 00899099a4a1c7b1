{# A join that drops or repeats rows shows as a total that differs from the source's. #}
{% test sum_matches(model, total, rows_of, each=1, counting="true") %}
select *
from (select coalesce(sum({{ total }}), 0) as in_model from {{ model }}),
    (select coalesce(sum({{ each }}), 0) as in_source from {{ rows_of }} where {{ counting }})
where in_model <> in_source
{% endtest %}
