"""What we know of other systems, one module or folder for each.

`downloads` and `exports` hold what their downloads and grade files have in common.
"""
