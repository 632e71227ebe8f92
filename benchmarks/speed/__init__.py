"""Time beside the peers, from 40 samples to a biobank. Run it on an otherwise idle machine."""
