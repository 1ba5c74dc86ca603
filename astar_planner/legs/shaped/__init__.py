"""The pipeline for a robot whose heading matters."""
