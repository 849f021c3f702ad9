"""Tables in every format and tool's layout, and the matrices in them."""
