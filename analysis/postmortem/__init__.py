"""What a postmortem reads besides whole views: each family's attempts, in order and step by step."""
