"""Stage 2: a `Table` to an `Arrangement`, which says where the samples and features are."""
