"""Tables, charts and the report of the Compare page."""
