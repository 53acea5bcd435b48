"""JSON endpoints: parse, call one operation, render."""
