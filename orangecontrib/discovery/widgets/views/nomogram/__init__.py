"""The pictures, tables and controls of Nomogram."""
