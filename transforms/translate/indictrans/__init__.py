"""IndicTrans2: its text, its files, and the translator that joins them."""
