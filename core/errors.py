"""Everything that truegreen raises on purpose. Each message names the thing and the cause."""


class TruegreenError(Exception):
    """Base of every error that is the input's or the machine's fault rather than a bug."""


class ReportError(TruegreenError):
    """A report is malformed, cut short or past a limit."""


class StoreError(TruegreenError):
    """A store cannot be opened, read or written."""


class QueryError(TruegreenError):
    """A SQL query was refused or failed."""


class SettingsError(TruegreenError):
    """The settings file, or a rule in it, is invalid."""


class UsageError(TruegreenError):
    """An argument makes no sense, such as a date that cannot be read."""
