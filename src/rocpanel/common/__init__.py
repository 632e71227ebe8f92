"""What every layer uses: errors, argument checks, names, array types and safe writing."""
