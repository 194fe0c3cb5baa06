"""An encoder for your own tables, the Adult census data, and synthetic distributions.

Adult is the work of Barry Becker and Ronny Kohavi (1996), UCI Machine Learning Repository,
https://doi.org/10.24432/C5XW20, and is licensed under CC BY 4.0.
"""

from ._adult import Split, adult, adult_small
from ._adult_files import adult_columns
from ._encode import encode
from ._sphere import sphere_with_label_noise, sphere_with_margin

__all__ = [
    "Split",
    "adult",
    "adult_columns",
    "adult_small",
    "encode",
    "sphere_with_label_noise",
    "sphere_with_margin",
]
