"""LitePQC: post-quantum signatures on a LiteX SoC."""
