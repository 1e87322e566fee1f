"""Measurement: benchmark firmware, result files, tables and reports."""
