{#- Takes the place of nbgrader's, whose sidebar leads to screens that are not served. -#}
{%- extends "base.tpl" -%}
{%- block title %}Manual Grading{% endblock -%}
{%- block sidebar -%}
<li class="active"><a href="{{ base_url }}/formgrader/gradebook">All assignments</a></li>
{%- endblock -%}
