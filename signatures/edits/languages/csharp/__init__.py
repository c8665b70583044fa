"""The front end for C#: xUnit, NUnit, MSTest, TUnit, and their assertion and mocking libraries."""
