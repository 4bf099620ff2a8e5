CREATE TEMP {% if stored %}TABLE{% else %}VIEW{% endif %} {{ name }} AS
{% include "select.sql" %}
