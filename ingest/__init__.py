"""Turns files into records: `files` finds and reads them, `families` splits a report by family."""
