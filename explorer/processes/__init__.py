"""Worker processes. Nothing here imports the engine, so a worker that has no need of it stays small."""
