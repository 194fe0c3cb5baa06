{#- Takes the place of nbgrader's, which imports a template that nbgrader no longer has. -#}
{%- set base_url = resources.base_url -%}
{%- set message = resources.filename ~ " is missing. Run 'grade' again." -%}
{%- include "error.html" -%}
