SELECT COUNT({{ key }}) - bit_count(bitstring_agg({{ key }}, {{ low }}, {{ high }})) FROM {{ relation }}
