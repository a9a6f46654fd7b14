"""The one language of table entries, queries, interventions and claims."""
