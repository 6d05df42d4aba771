"""The worker: its loop, offsets, rebuild, release and health, and the Faust agent."""
