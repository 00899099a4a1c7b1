{% test every_row(model, satisfies) %}
select * from {{ model }} where ({{ satisfies }}) is not true
{% endtest %}
